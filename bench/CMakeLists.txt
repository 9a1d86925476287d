# bench/NAME.c becomes the program bench/NAME in the build folder.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE mbsoup_cli)
endforeach()
target_compile_options(bench_noise PRIVATE -march=native -Wno-psabi)
