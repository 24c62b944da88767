add_executable(cool_down cool_down.cu)
target_include_directories(cool_down PRIVATE ..)
target_link_libraries(cool_down PRIVATE pleat::cuda)
