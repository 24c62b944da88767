# It needs a launcher, so the script `run` runs it, and the target `bench` does not.

add_executable(bench_ranks ranks.cpp)
target_include_directories(bench_ranks PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(bench_ranks PRIVATE pleat::mpi)
