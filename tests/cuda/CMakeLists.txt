# The tests that nvcc compiles. Those that need a device are skipped without one.

if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

add_custom_target(test_cuda)
add_subdirectory(simulated)

# Each file is a program of its own, so that it can run as soon as it has compiled, whatever becomes of the rest.
# The object library cuda_<name> is linked twice: for a device, and for the simulated one.
function(add_cuda_tests name)
  target_link_libraries(cuda_${name} PUBLIC pleat::cuda test_prelude)
  target_compile_options(cuda_${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=none>)
  add_executable(test_cuda_${name})
  target_link_libraries(test_cuda_${name} PRIVATE cuda_${name} test_prelude)
  catch_discover_tests(test_cuda_${name} TEST_PREFIX cuda/)
  add_dependencies(test_cuda test_cuda_${name})
  add_simulated_tests(${name} cuda_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_library(cuda_${name} OBJECT ${source})
  add_cuda_tests(${name})
endforeach()

target_sources(cuda_calls PRIVATE linked.cpp)
foreach(name IN ITEMS constructs operations)
  target_link_libraries(cuda_${name} PUBLIC test_support)
endforeach()

set(PLEAT_CUDA_RANDOM_FILES 1 CACHE STRING "Files of six random programs that nvcc compiles")
add_library(cuda_random_cases OBJECT)
foreach(file RANGE 1 ${PLEAT_CUDA_RANDOM_FILES})
  math(EXPR seed "6 * (${file} - 1)")
  pleat_add_random_programs(cuda_random_cases ${seed}.cu cuda/on_gpu.hpp gpu ${seed} 6 1500)
endforeach()
add_cuda_tests(random_cases)

string(REPLACE " " "," host_flags "-O2 ${CMAKE_CXX_FLAGS}")
set_source_files_properties(on_the_cpu.cu PROPERTIES COMPILE_OPTIONS -Xcompiler=${host_flags})

# The gallery's kernels keep everything in registers.
set_source_files_properties(stencils.cu photographs.cu PROPERTIES
  COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)

add_test(NAME cuda/wide_loads COMMAND ${CMAKE_COMMAND} "-Dcompile=${nvcc_to_ptx}" -P ${CMAKE_CURRENT_SOURCE_DIR}/ptx/wide_loads.cmake)

# Under -G, nvcc runs out of memory if a kernel is inlined whole.
add_test(NAME cuda/debug_build COMMAND ${nvcc_to_ptx} -G ${CMAKE_CURRENT_SOURCE_DIR}/ptx/harris.cu -o harris.ptx)
set_tests_properties(cuda/debug_build PROPERTIES TIMEOUT 120)

# What the machine code does, where the toolkit has its disassembler.
find_program(PLEAT_NVDISASM nvdisasm HINTS ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/bin ${PROJECT_SOURCE_DIR}/build/deps/nvdisasm/bin)
if(PLEAT_NVDISASM)
  cmake_path(GET PLEAT_NVDISASM PARENT_PATH disassembler_folder)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH nvcc_folder)
  foreach(name IN ITEMS beside_hand stencils photographs)
    add_test(NAME cuda/work/${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/work/check.py $<TARGET_FILE:test_simulated_${name}>)
    set_tests_properties(cuda/work/${name} PROPERTIES ENVIRONMENT_MODIFICATION
      "PATH=path_list_prepend:${disassembler_folder};PATH=path_list_prepend:${nvcc_folder}")
  endforeach()
endif()
