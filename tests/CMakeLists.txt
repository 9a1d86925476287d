# tests/AREA/test_NAME.c defines NAME_suite() and becomes the CTest test NAME.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/tests/standalone/[^/]*$")
if(NOT MBSOUP_WINDOW)
  list(FILTER sources EXCLUDE REGEX "/tests/window/[^/]*$")
endif()

set(suites "")
foreach(source IN LISTS sources)
  if(source MATCHES "/test_([a-z0-9_]+)\\.c$")
    string(APPEND suites "SUITE(${CMAKE_MATCH_1})\n")
    add_test(NAME ${CMAKE_MATCH_1} COMMAND mbsoup_tests ${CMAKE_MATCH_1})
  endif()
endforeach()
file(CONFIGURE OUTPUT suites.inc CONTENT "${suites}")

add_executable(mbsoup_tests ${sources})
target_include_directories(mbsoup_tests PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mbsoup_tests PRIVATE mbsoup_cli mbsoup_linear_algebra PkgConfig::CHECK)
# Check's assertion macros convert their arguments and end in an empty variadic list.
target_compile_options(mbsoup_tests PRIVATE -Wno-conversion -Wno-pedantic -Wno-format-extra-args)
target_compile_definitions(mbsoup_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           PROGRAM="$<TARGET_FILE:mbsoup>" GOLDEN="$<TARGET_FILE:golden>"
                           RELEASED_EXAMPLE="$<TARGET_FILE:released_example>")
if(MBSOUP_SANITIZE)
  target_compile_definitions(mbsoup_tests PRIVATE SANITIZED)
endif()
add_dependencies(mbsoup_tests mbsoup golden released_example)

add_executable(released_example data/released/0.1.0/experiment.c)
target_link_libraries(released_example PRIVATE mbsoup_shared)

# Links only if the API compiles as C++ and has C linkage.
enable_language(CXX)
add_executable(cplusplus standalone/cplusplus.cpp)
set_property(TARGET cplusplus PROPERTY COMPILE_OPTIONS -Wall -Wextra -Werror)
target_link_libraries(cplusplus PRIVATE mbsoup_shared)
add_test(NAME cplusplus COMMAND cplusplus)

add_executable(golden standalone/golden.c)
target_link_libraries(golden PRIVATE mbsoup_graph)

# The browser build's replacement for LAPACK, checked against LAPACKE's own prototypes.
file(GLOB portable_sources ../src/numerics/portable/*.c)
add_executable(portable_lapack standalone/portable_lapack.c ${portable_sources})
target_link_libraries(portable_lapack PRIVATE mbsoup_numerics ${GSL_LIBRARY} PkgConfig::OPENBLAS)
add_test(NAME portable_lapack COMMAND portable_lapack)

# scripts/fuzz builds this. The same targets are part of mbsoup_tests.
if(MBSOUP_SANITIZE MATCHES fuzzer-no-link)
  list(FILTER sources INCLUDE REGEX "/tests/fuzz/[^/]*$")
  list(FILTER sources EXCLUDE REGEX "/test_[^/]*$")
  add_executable(fuzzer ${sources})
  target_include_directories(fuzzer PRIVATE .)
  target_link_libraries(fuzzer PRIVATE mbsoup_cli -fsanitize=fuzzer)
endif()
