# The benchmarks. The target `bench` runs them all and writes results.csv; `bench_<name>` builds one program alone.

set(results_dir ${PROJECT_BINARY_DIR}/results)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(bench_harness STATIC harness/harness.cpp harness/results.cpp)
target_include_directories(bench_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(bench_harness PUBLIC BENCH_RESULTS_DIR="${results_dir}")
target_link_libraries(bench_harness PUBLIC pleat::pleat)

add_executable(bench_report harness/report.cpp)
target_link_libraries(bench_report PRIVATE bench_harness)

# pleat_add_benchmark(<name> <source>...) makes the program bench_<name>, whose main() calls bench::measure.
function(pleat_add_benchmark name)
  add_executable(bench_${name} ${ARGN})
  target_link_libraries(bench_${name} PRIVATE bench_harness)
  set_property(GLOBAL APPEND PROPERTY pleat_benchmarks bench_${name})
endfunction()

# Each of these files is one call, and clang-tidy would compile the whole pipeline to check it.
function(pleat_add_compiled name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE bench_harness)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_subdirectory(pipelines)
add_subdirectory(language)
add_subdirectory(frames)
add_subdirectory(time)
add_subdirectory(gradients)
add_subdirectory(peers)
add_subdirectory(tape)
if(CMAKE_CUDA_COMPILER)
  add_subdirectory(cu_file)
endif()
if(TARGET pleat::mpi)
  add_subdirectory(mpi)
endif()

# One target runs them all in turn, so that no two share the machine, nor one with the compiler.
get_property(benchmarks GLOBAL PROPERTY pleat_benchmarks)
list(TRANSFORM benchmarks PREPEND "COMMAND;")
add_custom_target(bench COMMAND ${CMAKE_COMMAND} -E rm -rf ${results_dir} ${benchmarks}
  COMMAND ${time_python_peers} COMMAND bench_report USES_TERMINAL)
add_dependencies(bench python_peers)
