# The browser build's libraries, which scripts/web/build-libraries installs in CMAKE_PREFIX_PATH.
# viz/web replaces the files for threads, video and fonts; vector figures are not needed.
set(other_platform_sources "/lab/(job|video)\\.c|/plot/(text|save)\\.c")

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo pixman-1 freetype2 libdeflate)
find_library(GSL_LIBRARY gsl REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
include_directories(SYSTEM ${CMAKE_PREFIX_PATH}/include)

add_library(mbsoup_linear_algebra INTERFACE)
target_include_directories(mbsoup_linear_algebra INTERFACE src/numerics/portable)
target_link_libraries(mbsoup_linear_algebra INTERFACE ${GSL_LIBRARY})

add_library(mbsoup_threads INTERFACE)
target_compile_options(mbsoup_threads INTERFACE -fopenmp-simd)
