# One kernel source, compiled once for each instruction set; src/engine/isa.c selects one at run time.
set(kernel_names baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_names avx2 avx512)
endif()
set(kernel_flags_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
set(kernel_flags_avx512 ${kernel_flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)

file(GLOB kernel_sources CONFIGURE_DEPENDS src/engine/kernel/*.c)
set_property(SOURCE src/engine/kernel/kernel.c PROPERTY COMPILE_OPTIONS -O3)
foreach(name IN LISTS kernel_names)
  add_library(kernel_${name} OBJECT ${kernel_sources})
  target_include_directories(kernel_${name} PRIVATE
                             $<TARGET_PROPERTY:mbsoup_engine,INCLUDE_DIRECTORIES>)
  target_compile_options(kernel_${name} PRIVATE ${kernel_flags_${name}} -Wno-psabi)
  target_compile_definitions(kernel_${name} PRIVATE MBS_KERNEL_NAME=mbs_kernel_${name}
                             MBS_INTERPRETER_NAME=mbs_interpreter_kernel_${name})
  target_sources(mbsoup_engine PRIVATE $<TARGET_OBJECTS:kernel_${name}>)
endforeach()
