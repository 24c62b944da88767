# pleat_add_dispatched_library(<name> <source>...) adds a static library, in which pleat::dispatch picks among builds
# for SSE4.2, AVX2 and AVX-512. On other processors there is one build. See docs/projects.md.

include(${CMAKE_CURRENT_LIST_DIR}/levels.cmake)

function(pleat_add_dispatched_library name)
  add_library(${name} STATIC)
  target_link_libraries(${name} PUBLIC pleat::pleat)
  pleat_levels(levels)
  if(levels STREQUAL plain)
    target_sources(${name} PRIVATE ${ARGN})
    return()
  endif()

  string(REGEX MATCH "-fuse-ld=[^ ]+" linker "${CMAKE_EXE_LINKER_FLAGS}")
  foreach(level IN LISTS levels)
    pleat_level_options(options ${level})
    set(build ${name}_${level})
    add_library(${build} OBJECT ${ARGN})
    set_target_properties(${build} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${build} PRIVATE $<TARGET_PROPERTY:${name},LINK_LIBRARIES>)
    target_include_directories(${build} PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${build} PRIVATE $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS> PLEAT_DISPATCH_LEVEL=${level})
    target_compile_options(${build} PRIVATE $<TARGET_PROPERTY:${name},COMPILE_OPTIONS> ${options}
                           -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    if(level STREQUAL "sse4_2")
      target_sources(${name} PRIVATE $<TARGET_OBJECTS:${build}>)
      continue()
    endif()

    set(isolated ${CMAKE_CURRENT_BINARY_DIR}/${build}$<$<BOOL:$<CONFIG>>:_$<CONFIG>>.o)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isolate.cmake)
    add_custom_command(OUTPUT ${isolated} DEPENDS ${build} $<TARGET_OBJECTS:${build}> ${script} VERBATIM
      COMMAND ${CMAKE_COMMAND} "-Dobjects=$<TARGET_OBJECTS:${build}>" -Doutput=${isolated} -Dlibrary=${name}
              -Dcompiler=${CMAKE_CXX_COMPILER} -Dlinker=${linker} -Dnm=${CMAKE_NM} -Dobjcopy=${CMAKE_OBJCOPY} -P ${script})
    target_sources(${name} PRIVATE ${isolated})
  endforeach()
endfunction()
