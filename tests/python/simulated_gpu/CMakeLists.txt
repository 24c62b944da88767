# A module with GPU kernels, linked to the tests' stand-in for the CUDA runtime.

cmake_minimum_required(VERSION 3.25)
project(on_gpu LANGUAGES CXX CUDA)

set(CMAKE_CUDA_RUNTIME_LIBRARY None)
find_package(pleat CONFIG REQUIRED)

file(GLOB sources ../../cuda/simulated/*.cpp)
add_library(simulated_cuda STATIC ${sources})
set_target_properties(simulated_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(simulated_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_features(simulated_cuda PRIVATE cxx_std_20)

pleat_add_python_module(on_gpu on_gpu.cu LEVELS plain)
target_compile_options(on_gpu INTERFACE --compress-mode=none)
target_link_libraries(on_gpu INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,simulated_cuda>)
target_link_options(on_gpu INTERFACE LINKER:-Bsymbolic)  # Or it would call the real runtime, which PyTorch loads.
