# Loading shared libraries is most of a command's start-up, so programs load as few as possible.
add_link_options($<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)

# If ARCHIVE exists, executables link it and the remaining arguments instead of the libraries in
# VARIABLE. Shared libraries cannot, because Debian's archives are not position-independent.
function(mbsoup_prefer_archive variable archive)
  find_library(${variable}_ARCHIVE ${archive})
  if(${variable}_ARCHIVE)
    set(is_executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    set(static_libraries ${${variable}_ARCHIVE} ${ARGN})
    list(TRANSFORM static_libraries REPLACE ".+" "$<${is_executable}:\\0>")
    list(TRANSFORM ${variable} REPLACE ".+" "$<$<NOT:${is_executable}>:\\0>")
    set(${variable} ${static_libraries} ${${variable}} PARENT_SCOPE)
  endif()
endfunction()

# Defines the macro NAME as the soname of LIBRARY in SOURCE, which loads it on first use.
function(mbsoup_define_soname source name library)
  file(REAL_PATH ${library} path)
  cmake_path(GET path FILENAME file_name)
  string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" soname ${file_name})
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS ${name}="${soname}")
endfunction()
