cmake_minimum_required(VERSION 3.25)
project(pleat VERSION 0.1.0 DESCRIPTION "Array pipelines, compiled by the C++ compiler" LANGUAGES CXX)

option(PLEAT_BUILD_EXAMPLES "Build the demo program" OFF)
option(PLEAT_BUILD_TESTS "Build the tests" OFF)
option(PLEAT_BUILD_BENCH "Build the benchmarks, fetching their peers" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(dependencies)
include(GNUInstallDirs)

find_package(Threads REQUIRED)
pleat_require(Hana)
pleat_require(xsimd)

add_library(pleat INTERFACE)
add_library(pleat::pleat ALIAS pleat)
target_include_directories(pleat INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(pleat INTERFACE Hana::Hana xsimd Threads::Threads)
target_compile_features(pleat INTERFACE cxx_std_20)

# Pipelines are compiled by constant evaluation, and large ones pass every compiler's default caps.
set(gcc_caps -fconstexpr-ops-limit=68719476736 -fconstexpr-loop-limit=2147483647 -fconstexpr-depth=4096)
set(clang_caps -fconstexpr-steps=2147483647 -fconstexpr-depth=4096)
set(nvcc_caps -Xcudafe=--max_cost_constexpr_call=2147483647 -Xcudafe=--max_depth_constexpr_call=4096)
target_compile_options(pleat INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:${gcc_caps}>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:${clang_caps}>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;${nvcc_caps}>")  # CMake 3.25 rejects cuda_std_20.

include(install)

# What follows concerns the project's own programs, never a consumer's.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra)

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
