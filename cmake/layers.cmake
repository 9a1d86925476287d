# mbsoup_add_layer(DIRECTORY [USES layers...] [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes the static library mbsoup_NAME from the sources under DIRECTORY, whose last component is NAME.
# Its headers are reachable only through a link in the build directory, so including a header of a
# layer that is not in USES (directly or indirectly) fails to compile.
function(mbsoup_add_layer directory)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "USES;PUBLIC;PRIVATE")
  cmake_path(GET directory FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.c)
  list(FILTER sources EXCLUDE REGEX ${other_platform_sources})
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${include_root}/${name} SYMBOLIC)
  list(TRANSFORM arg_USES PREPEND mbsoup_)
  add_library(mbsoup_${name} STATIC ${sources})
  target_include_directories(mbsoup_${name} PUBLIC ${include_root})
  target_link_libraries(mbsoup_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
