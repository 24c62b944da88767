# pleat_add_dispatched_library(<name> <source>...) adds a static library, in which pleat::dispatch picks among builds
# for SSE4.2, AVX2 and AVX-512. On other processors there is one build. See docs/projects.md.

function(pleat_add_dispatched_library name)
  add_library(${name} STATIC)
  target_link_libraries(${name} PUBLIC pleat::pleat)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    target_sources(${name} PRIVATE ${ARGN})
    return()
  endif()

  # Only the features that xsimd asks the processor about, and AVX-512VL, which always comes with AVX-512BW.
  set(sse4_2 -mno-avx)
  set(avx2 -mavx2 -mfma -mno-avx512f)
  set(avx512 -mavx2 -mfma -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)

  foreach(level IN ITEMS sse4_2 avx2 avx512)
    set(build ${name}_${level})
    add_library(${build} OBJECT ${ARGN})
    set_target_properties(${build} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${build} PRIVATE $<TARGET_PROPERTY:${name},LINK_LIBRARIES>)
    target_include_directories(${build} PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${build} PRIVATE $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS> PLEAT_DISPATCH_LEVEL=${level})
    target_compile_options(${build} PRIVATE $<TARGET_PROPERTY:${name},COMPILE_OPTIONS> -march=x86-64-v2 ${${level}}
                           -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    if(level STREQUAL "sse4_2")
      target_sources(${name} PRIVATE $<TARGET_OBJECTS:${build}>)
      continue()
    endif()

    set(isolated ${CMAKE_CURRENT_BINARY_DIR}/${build}$<$<BOOL:$<CONFIG>>:_$<CONFIG>>.o)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isolate.cmake)
    add_custom_command(OUTPUT ${isolated} DEPENDS ${build} $<TARGET_OBJECTS:${build}> ${script} VERBATIM
      COMMAND ${CMAKE_COMMAND} "-Dobjects=$<TARGET_OBJECTS:${build}>" -Doutput=${isolated} -Dlibrary=${name}
              -Dcompiler=${CMAKE_CXX_COMPILER} -Dnm=${CMAKE_NM} -Dobjcopy=${CMAKE_OBJCOPY} -P ${script})
    target_sources(${name} PRIVATE ${isolated})
  endforeach()
endfunction()
