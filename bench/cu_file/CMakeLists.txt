# The target `cu_file` times cpu{} from a .cu file against the same from a .cpp file. It needs nvcc, but no device.

add_executable(bench_cu_file main.cpp calls.cu)
target_link_libraries(bench_cu_file PRIVATE bench_harness pleat::cuda)
string(REPLACE " " "," host_flags "${CMAKE_CXX_FLAGS}")
target_compile_options(bench_cu_file PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_flags}>)
set_target_properties(bench_cu_file PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_custom_target(cu_file COMMAND bench_cu_file USES_TERMINAL)
