# The image codecs, and the demo program. The gallery and its references are headers, which need no target.

add_subdirectory(tape)
if(CMAKE_CUDA_COMPILER)
  add_subdirectory(cuda)
endif()

# JPEG comes last. Were it found on the system and another then installed, the new prefix's jpeglib.h would shadow the
# system's, whose structures differ.
pleat_require(ZLIB)
pleat_require(PNG)
pleat_require(JPEG)

add_library(image STATIC image/image.cpp image/jpeg.cpp image/orientation.cpp image/png.cpp)
target_include_directories(image PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(image INTERFACE BUNDLED_PHOTO="${CMAKE_CURRENT_SOURCE_DIR}/data/astronaut.png")
target_link_libraries(image PRIVATE PNG::PNG JPEG::JPEG)

add_executable(sharpen demo/sharpen.cpp)
set_target_properties(sharpen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(sharpen PRIVATE image pleat::pleat)
add_custom_target(demo COMMAND sharpen WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL)

if(PLEAT_BUILD_EXAMPLES OR PLEAT_TEST_SLOW OR PLEAT_TEST_MPI)
  add_subdirectory(fitting)
endif()
