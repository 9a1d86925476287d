# The laboratory as laboratory.js and laboratory.wasm, which scripts/web/assemble-page.js embeds.
mbsoup_add_layer(viz/web USES lab)
set_source_files_properties(viz/web/text.c PROPERTIES
                            COMPILE_OPTIONS --embed-dir=/usr/share/fonts/truetype/dejavu)

# The page's self-check runs the program that prints the golden hash.
add_executable(laboratory tests/standalone/golden.c)
target_compile_options(laboratory PRIVATE -Dmain=mbs_web_print_golden_hash -Wno-missing-prototypes)
target_sources(laboratory PRIVATE $<TARGET_OBJECTS:mbsoup_web>)
target_link_libraries(laboratory PRIVATE mbsoup_lab)

# Compilation calls Clang directly, which is faster; only the link needs emcc.
set(CMAKE_C_LINK_EXECUTABLE "emcc <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(imports ${PROJECT_SOURCE_DIR}/viz/web/imports.js)
set_target_properties(laboratory PROPERTIES SUFFIX .js LINK_DEPENDS ${imports})

set(preemption_points mbs_parallel_for mbs_parallel_for_static cblas_dgemv cblas_dsymv cblas_drot)
list(TRANSFORM preemption_points PREPEND LINKER:--wrap=)

target_link_options(laboratory PRIVATE
  -O2 -msimd128 --no-entry --emit-symbol-map -Wno-version-check --js-library=${imports} ${preemption_points}
  -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=64MB -sSTACK_SIZE=2MB
  -sEXPORTED_FUNCTIONS=_mbs_web_print_golden_hash
  -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,UTF8ToString,stringToNewUTF8
  # GLib and cairo call functions through pointers of other types, which would trap. Binaryen must
  # not turn such a call into a trap before it is emulated.
  -sEMULATE_FUNCTION_POINTER_CASTS -sBINARYEN_EXTRA_PASSES=--skip-pass=directize
  # Jobs are fibers. Drawing never suspends one, so it is left uninstrumented.
  -sASYNCIFY "-sASYNCIFY_REMOVE=cairo_*,_cairo_*,pixman_*,_pixman_*,FT_*,ft_*,TT_*,tt_*,af_*,*pcre2_*")
