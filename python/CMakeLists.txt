# The wheel: the package's library and the program. pyproject.toml builds it.
file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
add_library(python_binding MODULE ${sources})
set_target_properties(python_binding PROPERTIES PREFIX "" OUTPUT_NAME _binding SUFFIX .so)
target_link_libraries(python_binding PRIVATE mbsoup_report)
if(LINUX)
  # NumPy may have loaded another libopenblas.so.0, which rounds differently and whose threads are not
  # ours to limit, so the binding has a private copy.
  find_library(OPENBLAS_ARCHIVE libopenblas.a HINTS ${OPENBLAS_LIBRARY_DIRS} REQUIRED)
  target_sources(python_binding PRIVATE $<TARGET_OBJECTS:mbsoup_numerics>)
  target_link_libraries(python_binding PRIVATE ${LAPACKE_LIBRARY} ${OPENBLAS_ARCHIVE} -l:libgfortran.so.5)
  target_link_options(python_binding PRIVATE LINKER:--exclude-libs,ALL,--as-needed,--no-undefined)
endif()
if(SKBUILD)
  install(TARGETS python_binding DESTINATION mbsoup COMPONENT python)
  install(TARGETS mbsoup DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
