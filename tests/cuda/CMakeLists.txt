# The tests that nvcc compiles. Those that need a device are skipped without one.

if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu *.cpp)
pleat_add_tests(cuda NO_PRELUDE ${sources})
target_link_libraries(test_cuda PRIVATE pleat::cuda test_support)

# The gallery's kernels keep everything in registers.
set_source_files_properties(stencils.cu photographs.cu PROPERTIES
  COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)

add_test(NAME cuda/wide_loads COMMAND ${CMAKE_COMMAND} "-Dcompile=${nvcc_to_ptx}" -P ${CMAKE_CURRENT_SOURCE_DIR}/ptx/wide_loads.cmake)
