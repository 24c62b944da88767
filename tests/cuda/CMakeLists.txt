# The tests that nvcc compiles. Those that need a device are skipped without one.

if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

# Each .cu file is a program of its own, so that it can run as soon as it has compiled, whatever becomes of the rest.
add_custom_target(test_cuda)
file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(test_cuda_${name} ${source})
  target_link_libraries(test_cuda_${name} PRIVATE pleat::cuda test_prelude)
  catch_discover_tests(test_cuda_${name} TEST_PREFIX cuda/)
  add_dependencies(test_cuda test_cuda_${name})
endforeach()

target_sources(test_cuda_calls PRIVATE linked.cpp)
foreach(name IN ITEMS constructs operations)
  target_link_libraries(test_cuda_${name} PRIVATE test_support)
endforeach()

add_executable(test_cuda_random_cases)
pleat_add_random_programs(test_cuda_random_cases 0.cu cuda/on_gpu.hpp gpu 0 6 1500)
target_link_libraries(test_cuda_random_cases PRIVATE pleat::cuda)
catch_discover_tests(test_cuda_random_cases TEST_PREFIX cuda/)
add_dependencies(test_cuda test_cuda_random_cases)

# The gallery's kernels keep everything in registers.
set_source_files_properties(stencils.cu photographs.cu PROPERTIES
  COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)

add_test(NAME cuda/wide_loads COMMAND ${CMAKE_COMMAND} "-Dcompile=${nvcc_to_ptx}" -P ${CMAKE_CURRENT_SOURCE_DIR}/ptx/wide_loads.cmake)
