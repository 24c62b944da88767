# The benchmarks that need a GPU, which tools/check_on_gpu runs.

foreach(name IN ITEMS large stencils photographs)
  add_executable(bench_gpu_${name} ${name}.cu)
  target_include_directories(bench_gpu_${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(bench_gpu_${name} PRIVATE pleat::cuda)
endforeach()
