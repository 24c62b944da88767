# One source, built as two plug-ins whose pipelines share a name. Unoptimised, so that every inline function is emitted.

pleat_add_tests(plugins ${CMAKE_CURRENT_SOURCE_DIR}/loading.cpp)
target_link_libraries(test_plugins PRIVATE ${CMAKE_DL_LIBS})

foreach(reach 1 2)
  add_library(shift_${reach}_code OBJECT shift.cpp)
  set_target_properties(shift_${reach}_code PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(shift_${reach}_code PUBLIC pleat::pleat)
  target_compile_options(shift_${reach}_code PRIVATE -O0)
  target_compile_definitions(shift_${reach}_code PRIVATE REACH=${reach} ENTRY=shift_${reach} PLEAT_MAX_NODES=${reach}0000)

  add_library(shift_${reach} MODULE)
  target_link_libraries(shift_${reach} PRIVATE shift_${reach}_code)
  add_dependencies(test_plugins shift_${reach})
  target_compile_definitions(test_plugins PRIVATE "SHIFT_${reach}=\"$<TARGET_FILE:shift_${reach}>\"")
  target_sources(test_plugins PRIVATE $<TARGET_OBJECTS:shift_${reach}_code>)
endforeach()
