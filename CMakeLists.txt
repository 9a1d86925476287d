cmake_minimum_required(VERSION 4.4)
file(STRINGS include/mbsoup/core.h version REGEX "define MBS_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(mbsoup VERSION ${version} LANGUAGES C
        DESCRIPTION "A simulator of Markov-blanket self-organisation")

if(NOT MBSOUP_WEB AND # the browser build uses Emscripten's Clang
   NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "mbsoup needs GCC 16 or Clang 22, or newer; ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Set CC to select another.")
endif()

option(MBSOUP_WINDOW "Build the SDL2 window" ON)
option(MBSOUP_HDF5 "Read and write run files (needs HDF5)" ON)
option(MBSOUP_TESTS "Build the tests (needs Check and HDF5)" OFF)
option(MBSOUP_BENCH "Build the benchmark programs" OFF)
option(MBSOUP_WERROR "Treat warnings as errors" OFF)
set(MBSOUP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden) # MBS_API marks the exports
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/flags.cmake)
if(MBSOUP_WEB) # set by scripts/build-web
  include(cmake/web_dependencies.cmake)
else()
  include(cmake/dependencies.cmake)
endif()
include(cmake/layers.cmake)

# The library.
mbsoup_add_layer(src/core PUBLIC PkgConfig::GLIB PkgConfig::JANSSON mbsoup_threads m)
mbsoup_add_layer(src/model USES core)
mbsoup_add_layer(src/engine USES model EXCLUDE /engine/kernel/)
mbsoup_add_layer(src/numerics USES core PRIVATE mbsoup_linear_algebra)
mbsoup_add_layer(src/graph USES engine)
mbsoup_add_layer(src/analysis USES graph numerics)
mbsoup_add_layer(src/experiment USES analysis)
mbsoup_add_layer(src/agents USES numerics)
mbsoup_add_layer(src/io USES experiment agents PRIVATE ${CSV_LIBRARY})
if(MBSOUP_HDF5)
  mbsoup_add_layer(src/hdf5 USES io EXCLUDE /hdf5/disabled.c PRIVATE PkgConfig::HDF5)
else()
  mbsoup_add_layer(src/hdf5 USES io EXCLUDE "/hdf5/(h5|h5md|layout|reader|writer).c")
endif()
mbsoup_add_layer(src/pipeline USES hdf5)
mbsoup_add_layer(src/sweep USES pipeline)
set(library_layers core model engine numerics graph analysis experiment agents io hdf5 pipeline
                   sweep)
include(cmake/kernels.cmake)
include(cmake/builtins.cmake)

# The program. Its main() is separate, so that tests and benchmarks can link the rest.
mbsoup_add_layer(viz/plot USES io PUBLIC PkgConfig::CAIRO)
mbsoup_add_layer(viz/report USES plot sweep)
mbsoup_add_layer(viz/lab USES report)
include(cmake/thumbnails.cmake)
if(MBSOUP_WEB)
  include(cmake/web.cmake)
  return()
endif()
if(MBSOUP_WINDOW)
  mbsoup_add_layer(viz/window USES lab PUBLIC PkgConfig::SDL)
  mbsoup_add_layer(src/cli USES window EXCLUDE /cli/main.c)
  target_compile_definitions(mbsoup_cli PUBLIC MBSOUP_WINDOW)
else()
  mbsoup_add_layer(src/cli USES lab EXCLUDE "/cli/(main|view).c")
endif()
include(cmake/sanitizers.cmake)

add_executable(mbsoup src/cli/main.c)
target_link_libraries(mbsoup PRIVATE mbsoup_cli)

include(cmake/install.cmake)

if(SKBUILD OR MBSOUP_TESTS)
  add_subdirectory(python)
endif()
if(MBSOUP_TESTS)
  enable_testing()
  add_subdirectory(tests)
  target_link_libraries(mbsoup_tests PRIVATE PkgConfig::HDF5) # to corrupt run files
  # Linking it shows that the shared library is whole and exports what a user needs.
  add_executable(example examples/experiment.c)
  target_link_libraries(example PRIVATE mbsoup_shared)
endif()
if(MBSOUP_BENCH)
  add_subdirectory(bench)
endif()
