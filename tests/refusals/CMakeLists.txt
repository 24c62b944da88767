# One test per CASE_ block of each file here, and one that the file compiles with no case chosen: see check.cmake.

# The tests call the compiler themselves, with pleat::pleat's flags in a response file. Echoed source is turned off,
# since it could supply the very text that a case expects.
set(flags ${CMAKE_CURRENT_BINARY_DIR}/flags)
file(GENERATE OUTPUT ${flags} CONTENT "
  -std=c++20 ${CMAKE_CXX_FLAGS} -fdiagnostics-color=never
  $<IF:$<STREQUAL:${CMAKE_CXX_COMPILER_ID},GNU>,-fno-diagnostics-show-caret,-fno-caret-diagnostics>
  $<JOIN:$<TARGET_PROPERTY:test_prelude,COMPILE_OPTIONS>, >
  -I\"${CMAKE_CURRENT_BINARY_DIR}\" -I\"$<JOIN:$<TARGET_PROPERTY:test_prelude,INCLUDE_DIRECTORIES>,\" -I\">\"
" CONDITION $<COMPILE_LANGUAGE:CXX>)

# g++ takes pleat/pleat.hpp.gch in place of a file's first include, unless the file has set one of pleat's macros.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  file(CONFIGURE OUTPUT pleat/whole.hpp CONTENT "#include <pleat/pleat.hpp>\n")
  add_custom_command(OUTPUT pleat/pleat.hpp.gch DEPENDS ${flags} DEPFILE pleat.d VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -f pleat/pleat.hpp.gch
    COMMAND ${CMAKE_CXX_COMPILER} @${flags} pleat/whole.hpp -o pleat/pleat.hpp.gch -MD -MF pleat.d -MT pleat/pleat.hpp.gch)
  add_custom_target(refusals_prelude ALL DEPENDS pleat/pleat.hpp.gch)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(CMAKE_CUDA_COMPILER)
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/devices.cu)
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  cmake_path(GET source STEM topic)
  if(source MATCHES "cu$")
    set(compile ${nvcc_to_ptx} -o ${topic}.ptx)
  else()
    set(compile ${CMAKE_CXX_COMPILER} @${flags} -fsyntax-only)
  endif()
  add_test(NAME refusals/${topic} COMMAND ${compile} ${source})

  file(STRINGS ${source} cases REGEX "^#(el)?if defined\\(CASE_")
  list(TRANSFORM cases REPLACE "^[^(]*\\(CASE_([A-Za-z0-9_]+).*" "\\1")
  list(REMOVE_DUPLICATES cases)
  foreach(case IN LISTS cases)
    add_test(NAME refusals/${topic}/${case} COMMAND ${CMAKE_COMMAND} "-Dcompile=${compile}" -Dsource=${source}
             -Dcase=${case} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  endforeach()
endforeach()
