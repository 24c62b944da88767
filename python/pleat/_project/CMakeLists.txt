# What pleat.load builds: the library of `source`, with `flags`, for the instruction set `level`.

cmake_minimum_required(VERSION 3.25)
project(pipelines LANGUAGES CXX)

if(source MATCHES "\\.cu$")
  enable_language(CUDA)
endif()

set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
find_package(pleat CONFIG REQUIRED)
pleat_add_library_for_python(pipelines ${level} "${source}")
target_compile_options(pipelines PRIVATE ${flags})
