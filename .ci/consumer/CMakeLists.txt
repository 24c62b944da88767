# A user's project: it finds the installed package and compiles a pipeline with nvcc.

cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX CUDA)

find_package(pleat REQUIRED)
add_executable(consumer consumer.cu)
target_link_libraries(consumer PRIVATE pleat::cuda)
