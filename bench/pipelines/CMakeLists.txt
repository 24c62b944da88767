# The benchmarks of the gallery. Each has a folder beside this one, which holds main.cpp (the data and the plain loops),
# pleat.cpp and twin.hpp.

set(workloads blur harris unsharp stencil_chain bilateral_grid local_laplacian camera_pipe hist iir_blur heat matmul)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH bench_dir)

pleat_require(Halide)
add_executable(generate_twin generate.cpp)
target_include_directories(generate_twin PRIVATE ${bench_dir})
target_compile_options(generate_twin PRIVATE -O0)  # It only builds trees, and libHalide does the rest.
target_link_libraries(generate_twin PRIVATE Halide::Halide)
foreach(name IN LISTS workloads ITEMS runtime)
  add_custom_command(OUTPUT halide_${name}.o COMMAND generate_twin ${name} DEPENDS generate_twin)
endforeach()

add_library(bench_peers STATIC copy.cpp with_halide.cpp halide_runtime.o)
target_compile_options(bench_peers PRIVATE -O3)
target_link_libraries(bench_peers PUBLIC bench_harness image Halide::Runtime)

# The plain loops get -O3. pleat gets the preset's -O2, at which its compile time is measured too.
foreach(name IN LISTS workloads ITEMS small_call)
  pleat_add_benchmark(${name} ${bench_dir}/${name}/main.cpp)
  add_library(bench_${name}_pleat OBJECT ${bench_dir}/${name}/pleat.cpp)
  target_link_libraries(bench_${name}_pleat PRIVATE bench_harness)
  # The file is one call, and clang-tidy would compile the whole pipeline to check it.
  set_target_properties(bench_${name}_pleat PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(bench_${name} PRIVATE bench_${name}_pleat)
  set_source_files_properties(${bench_dir}/${name}/main.cpp PROPERTIES COMPILE_OPTIONS -O3)
  target_link_libraries(bench_${name} PRIVATE bench_peers)
  if(name IN_LIST workloads)
    target_sources(bench_${name} PRIVATE halide_${name}.o)
  endif()
endforeach()

target_link_libraries(bench_matmul PRIVATE Eigen3::Eigen)
# g++ 12 warns of its own AVX-512 intrinsics once Eigen inlines them.
target_compile_options(bench_matmul PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
find_package(OpenMP QUIET)
if(OpenMP_FOUND)  # By flag: CMake warns of the imported target when a conda prefix has a libgomp of its own.
  set_target_properties(bench_matmul PROPERTIES COMPILE_FLAGS ${OpenMP_CXX_FLAGS} LINK_FLAGS ${OpenMP_CXX_FLAGS})
else()
  message(STATUS "No OpenMP was found, so the variant `eigen` of matmul will use one thread")
endif()

# The target `compile_cost` measures them all; the program `bench_compile_cost` takes the names of some.
set(flags ${CMAKE_CURRENT_BINARY_DIR}/flags)
file(GENERATE OUTPUT ${flags} CONTENT "
  -std=c++20 -O2 -march=native -c -o \"${CMAKE_CURRENT_BINARY_DIR}/measured.o\"
  $<JOIN:$<TARGET_PROPERTY:bench_harness,COMPILE_OPTIONS>, >
  -I\"$<JOIN:$<TARGET_PROPERTY:bench_harness,INCLUDE_DIRECTORIES>,\" -I\">\"
" CONDITION $<COMPILE_LANGUAGE:CXX>)
add_executable(bench_compile_cost compile_cost.cpp)
target_compile_definitions(bench_compile_cost PRIVATE
  BENCH_COMPILER="${CMAKE_CXX_COMPILER}" BENCH_FLAGS="@${flags}" BENCH_SOURCE_DIR="${bench_dir}" BENCH_SOURCE="pleat.cpp")
add_custom_target(compile_cost USES_TERMINAL COMMAND bench_compile_cost small_call ${workloads} stages_40 stages_160
  deblur harris_gradient unsharp_gradient bilateral_grid_gradient deblur_gradient deblur_kernel_gradient)

find_program(PLEAT_NVCC nvcc)
if(PLEAT_NVCC)
  string(JOIN " " caps ${nvcc_caps} ${gcc_caps})
  file(GENERATE OUTPUT ${flags}_for_nvcc CONTENT "
    -std=c++20 -arch=sm_90 -O2 -c -o \"${CMAKE_CURRENT_BINARY_DIR}/measured.o\" ${caps}
    -I\"$<JOIN:$<TARGET_PROPERTY:bench_harness,INCLUDE_DIRECTORIES>,\" -I\">\"
  " CONDITION $<COMPILE_LANGUAGE:CXX>)
  add_executable(bench_nvcc_cost compile_cost.cpp)
  target_compile_definitions(bench_nvcc_cost PRIVATE
    BENCH_COMPILER="${PLEAT_NVCC}" BENCH_FLAGS="--options-file=${flags}_for_nvcc" BENCH_SOURCE_DIR="${bench_dir}" BENCH_SOURCE="pleat.cu")
  add_custom_target(nvcc_cost COMMAND bench_nvcc_cost stages_40 stages_160 USES_TERMINAL)
endif()
