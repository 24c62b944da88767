# A user's own wheel.

cmake_minimum_required(VERSION 3.25)
project(lanes LANGUAGES CXX)

find_package(pleat CONFIG REQUIRED)
pleat_add_python_module(lanes lanes.cpp other.cpp)
target_compile_definitions(lanes INTERFACE OFFSET=100)
