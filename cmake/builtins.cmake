# Lists runs/**/*.ini as #embed rows of the table in src/io/builtins.c.
file(GLOB builtin_paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/runs
     runs/*.ini runs/sweeps/*.ini runs/lessons/*.ini)
# Without the extension, friston2013 sorts before friston2013-text.
list(TRANSFORM builtin_paths REPLACE "\\.ini$" "")
list(SORT builtin_paths)
set(rows "")
foreach(path IN LISTS builtin_paths)
  cmake_path(GET path PARENT_PATH directory)
  cmake_path(GET path FILENAME name)
  string(APPEND rows "{\"${directory}\", \"${name}\", (const char *)(const unsigned char[]){\n"
                     "#embed <${path}.ini>\n, 0}},\n")
endforeach()
file(CONFIGURE OUTPUT generated/builtins.inc CONTENT "@rows@" @ONLY)
set_source_files_properties(src/io/builtins.c PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
                            COMPILE_OPTIONS --embed-dir=${PROJECT_SOURCE_DIR}/runs)
