cmake_minimum_required(VERSION 3.25)
project(pleat VERSION 0.1.0 DESCRIPTION "Array pipelines, compiled by the C++ compiler" LANGUAGES CXX)

option(PLEAT_BUILD_EXAMPLES "Build the demo program" OFF)
option(PLEAT_BUILD_TESTS "Build the tests" OFF)
option(PLEAT_TEST_SLOW "Add the tests that take longest to compile" OFF)
option(PLEAT_BUILD_BENCH "Build the benchmarks, fetching their peers" OFF)
option(PLEAT_BUILD_PYTHON "Build what Python modules need, with the interpreter's nanobind and jaxlib" OFF)
option(PLEAT_GPU_ONLY "Build the tests, benchmarks and example that run on a GPU, which need only Catch2" OFF)
option(PLEAT_INSTALL "Install pleat, as a parent project must if it exports targets that link it" ${PROJECT_IS_TOP_LEVEL})
option(PLEAT_USE_CUDA "Look for nvcc, and build the project's .cu files if it is there" ON)
option(PLEAT_USE_MPI "Look for MPI, and add pleat::mpi if it is there" ON)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(dependencies)
include(dispatch)
include(library)
include(python)

find_package(Threads REQUIRED)
pleat_require(Hana)
pleat_require(xsimd)

pleat_add_libraries(${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

add_library(pleat INTERFACE)
add_library(pleat::pleat ALIAS pleat)
target_include_directories(pleat INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(pleat INTERFACE $<BUILD_INTERFACE:pleat_library> Hana::Hana xsimd Threads::Threads ${CMAKE_DL_LIBS})
target_compile_features(pleat INTERFACE cxx_std_20)

# Pipelines are compiled by constant evaluation, and large ones pass every compiler's default caps.
set(gcc_caps -fconstexpr-ops-limit=68719476736 -fconstexpr-loop-limit=2147483647 -fconstexpr-depth=4096)
set(clang_caps -fconstexpr-steps=2147483647 -fconstexpr-depth=4096)
set(nvcc_caps -Xcudafe=--max_cost_constexpr_call=2147483647 -Xcudafe=--max_depth_constexpr_call=4096)
target_compile_options(pleat INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${gcc_caps}>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:${clang_caps}>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;${nvcc_caps}>")  # CMake 3.25 rejects cuda_std_20.

if(MINGW)
  # g++ keeps AVX's vectors on a stack that Windows aligns only to 16 bytes.
  target_compile_options(pleat INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-muse-unaligned-vector-move,-mbig-obj>")
elseif(EMSCRIPTEN)
  target_link_options(pleat INTERFACE -sSTACK_SIZE=2MB)  # A long kernel could overrun the usual 64 kB unnoticed.
endif()

# Each target that links this parses pleat.hpp once, with its own flags, for all its files and every later edit.
add_library(pleat_precompiled INTERFACE)
add_library(pleat::precompiled ALIAS pleat_precompiled)
set_target_properties(pleat_precompiled PROPERTIES EXPORT_NAME precompiled)
target_link_libraries(pleat_precompiled INTERFACE pleat)
target_precompile_headers(pleat_precompiled INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:<pleat/precompiled.hpp$<ANGLE-R>>")
# A precompiled header loses g++'s pragmas, one of which silences its own AVX-512 intrinsics.
target_compile_options(pleat_precompiled INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-init-self>)
# g++ then collects no garbage below 1.5 GB. Once it has, each large allocation searches all the pages that were freed.
target_compile_options(pleat_precompiled INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=786432>)

include(native)

# For files that make reports, which then need not compile the passes to run.
add_library(pleat_reports INTERFACE)
add_library(pleat::reports ALIAS pleat_reports)
set_target_properties(pleat_reports PROPERTIES EXPORT_NAME reports)
target_link_libraries(pleat_reports INTERFACE pleat $<BUILD_INTERFACE:pleat_report_library>)

# For .cu files, whose pipelines the host compiler evaluates.
add_library(pleat_cuda INTERFACE)
add_library(pleat::cuda ALIAS pleat_cuda)
set_target_properties(pleat_cuda PROPERTIES EXPORT_NAME cuda)
target_link_libraries(pleat_cuda INTERFACE pleat)
list(TRANSFORM gcc_caps PREPEND -Xcompiler=)
list(TRANSFORM clang_caps PREPEND -Xcompiler=)
target_compile_options(pleat_cuda INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:$<IF:$<CXX_COMPILER_ID:GNU>,${gcc_caps},${clang_caps}>>")

if(PLEAT_USE_MPI)
  include(mpi)
endif()

if(PLEAT_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(PLEAT_INSTALL)
  include(install)
endif()

# What follows concerns the project's own programs, never a consumer's.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wall> $<$<COMPILE_LANGUAGE:CXX>:-Wextra>)

if(PLEAT_USE_CUDA AND (PLEAT_BUILD_EXAMPLES OR PLEAT_BUILD_TESTS OR PLEAT_BUILD_BENCH OR PLEAT_GPU_ONLY))
  include(cuda)
endif()

if(PLEAT_GPU_ONLY)
  set(PLEAT_TEST_SUBSET cuda CACHE STRING "")
  pleat_require(Catch2)
  enable_testing()
  foreach(folder IN ITEMS tests bench/gpu examples/cuda)
    add_subdirectory(${folder})
  endforeach()
  return()
endif()

if(PLEAT_BUILD_TESTS)
  pleat_require(Catch2)
endif()
if(PLEAT_BUILD_TESTS OR PLEAT_BUILD_BENCH)
  pleat_require(Eigen3)
endif()

if(PLEAT_BUILD_EXAMPLES OR PLEAT_BUILD_TESTS OR PLEAT_BUILD_BENCH)
  add_subdirectory(examples)
endif()
if(PLEAT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PLEAT_BUILD_BENCH)
  add_subdirectory(bench)
endif()
