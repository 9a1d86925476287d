set(other_platform_sources /numerics/portable/)

include(cmake/startup.cmake)
find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
if(MBSOUP_HDF5)
  pkg_check_modules(HDF5 REQUIRED IMPORTED_TARGET hdf5)
  # Debian's shared HDF5 loads 30 libraries for its S3 driver, which static linking leaves out.
  mbsoup_prefer_archive(HDF5_LINK_LIBRARIES libhdf5_serial.a sz z m curl crypto)
  set_property(TARGET PkgConfig::HDF5 PROPERTY INTERFACE_LINK_LIBRARIES "${HDF5_LINK_LIBRARIES}")
endif()
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo pangocairo libdeflate)
mbsoup_define_soname(viz/plot/text.c PANGO_SONAME ${pkgcfg_lib_CAIRO_pangocairo-1.0})
if(MBSOUP_WINDOW)
  pkg_check_modules(SDL REQUIRED IMPORTED_TARGET sdl2)
  mbsoup_define_soname(viz/window/window.c SDL_SONAME ${pkgcfg_lib_SDL_SDL2})
endif()

# GSL's pkg-config file adds its own slow BLAS, which would shadow OpenBLAS.
find_library(GSL_LIBRARY gsl REQUIRED)
mbsoup_prefer_archive(GSL_LIBRARY libgsl.a PkgConfig::OPENBLAS m)
# The shared LAPACKE takes a fifth of start-up to load. Outside Debian it is often part of OpenBLAS.
find_library(LAPACKE_LIBRARY NAMES liblapacke.a lapacke openblas REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(mbsoup_linear_algebra INTERFACE)
target_link_libraries(mbsoup_linear_algebra INTERFACE ${LAPACKE_LIBRARY} PkgConfig::OPENBLAS
                      ${GSL_LIBRARY})

add_library(mbsoup_threads INTERFACE)
target_link_libraries(mbsoup_threads INTERFACE OpenMP::OpenMP_C)
