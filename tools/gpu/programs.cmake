# Included in the project by tools/check_on_gpu. The target ready_<program> builds one of PLEAT_GPU_PROGRAMS, and then
# links to it from programs/, so that whatever appears there is whole and up to date.

foreach(program IN LISTS PLEAT_GPU_PROGRAMS)
  add_custom_target(ready_${program}
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:${program}> ${PROJECT_BINARY_DIR}/programs/${program})
endforeach()
