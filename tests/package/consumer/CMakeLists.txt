# A user's project. WAY says how it gets pleat, and FROM where the source is.

cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

function(read_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  get_directory_property(includes INCLUDE_DIRECTORIES)
  set(${result} "${options}|${definitions}|${includes}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_FLAGS_RELEASE}|${CMAKE_BUILD_TYPE}|\
${CMAKE_CXX_STANDARD}|${CMAKE_CXX_EXTENSIONS}|${CMAKE_MODULE_PATH}|${CMAKE_PREFIX_PATH}|${BUILD_TESTING}" PARENT_SCOPE)
endfunction()

read_settings(before)
if(WAY STREQUAL "find_package")
  find_package(pleat 0.1 CONFIG REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory(${FROM} pleat)
else()
  include(FetchContent)
  FetchContent_Declare(pleat GIT_REPOSITORY ${FROM} GIT_TAG HEAD)
  FetchContent_MakeAvailable(pleat)
endif()
read_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "pleat changed the project's settings from ${before} to ${after}")
endif()

if(DISPATCHED)
  pleat_add_dispatched_library(smooth smooth.cpp)
else()
  add_library(smooth smooth.cpp)
  target_link_libraries(smooth PUBLIC pleat::pleat)
endif()
target_compile_options(smooth PRIVATE -O2)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE smooth)

if(WITH_CUDA)
  enable_language(CUDA)
  add_executable(on_gpu on_gpu.cu)
  target_link_libraries(on_gpu PRIVATE pleat::cuda)
endif()
