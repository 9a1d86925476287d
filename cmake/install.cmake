# The shared library, and everything that `cmake --install` and CPack put in place.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/generated)

list(TRANSFORM library_layers PREPEND mbsoup_)
list(TRANSFORM library_layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE library_objects)
add_library(mbsoup_shared SHARED ${library_objects})
target_link_libraries(mbsoup_shared PRIVATE ${library_layers})
# Keeps statically linked dependencies out of the exported symbols.
target_link_options(mbsoup_shared PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,--no-undefined>)
target_include_directories(mbsoup_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Before 1.0, any minor release may change the structs.
set_target_properties(mbsoup_shared PROPERTIES OUTPUT_NAME mbsoup EXPORT_NAME mbsoup
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS mbsoup)
install(TARGETS mbsoup_shared EXPORT mbsoup)
install(DIRECTORY include/mbsoup TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md CITATION.cff TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY runs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/mbsoup PATTERN out EXCLUDE)
# The page exists if scripts/build-web has been run.
install(FILES build/web/index.html DESTINATION ${CMAKE_INSTALL_DATADIR}/mbsoup/web OPTIONAL)
install(PROGRAMS scripts/sweep.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/mbsoup)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/mbsoup)
install(EXPORT mbsoup NAMESPACE mbsoup:: FILE mbsoup-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(${generated}/mbsoup-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/mbsoup-config-version.cmake DESTINATION ${package_directory})

# Its paths are relative to the file itself, so it holds under any --prefix.
file(RELATIVE_PATH headers_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/mbsoup.pc.in ${generated}/mbsoup.pc @ONLY)
install(FILES ${generated}/mbsoup.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program writes its own manual page and completion, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${generated}/mbsoup.1 ${generated}/mbsoup.bash
                     COMMAND mbsoup generate man > ${generated}/mbsoup.1
                     COMMAND mbsoup generate bash > ${generated}/mbsoup.bash
                     DEPENDS mbsoup)
  add_custom_target(manual ALL DEPENDS ${generated}/mbsoup.1 ${generated}/mbsoup.bash)
  install(FILES ${generated}/mbsoup.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/mbsoup.bash RENAME mbsoup
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mbsoup project" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
    "Reruns Friston's primordial soup, finds its Markov blankets, and tests what they do.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Resolves libgomp to Debian's package even where the compiler has put its own copy first.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
# dpkg-shlibdeps does not see the libraries that are loaded on first use.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, libpangocairo-1.0-0")
if(MBSOUP_WINDOW)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libsdl2-2.0-0")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
include(CPack)
