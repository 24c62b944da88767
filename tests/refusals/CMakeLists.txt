# One test per CASE_ block of each file here, and one that the file compiles with no case chosen: see check.cmake.

# The tests call the compiler themselves, with pleat::pleat's flags in a response file, and none that trim its output.
set(flags ${CMAKE_CURRENT_BINARY_DIR}/flags)
file(GENERATE OUTPUT ${flags} CONTENT "
  -std=c++20 ${CMAKE_CXX_FLAGS} -fdiagnostics-color=never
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

set(host_compiler ${CMAKE_CXX_COMPILER} @${flags} -fsyntax-only)

# The lines of a source that open its cases.
function(cases_of result source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} lines REGEX "^#(el)?if defined\\(CASE_")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

# add_case(<test> <source> <case> <most lines, or 0> <compiler>...)
function(add_case test source case most_lines)
  add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} "-Dcompile=${ARGN}" -Dsource=${source} -Dcase=${case}
           -Dmost_lines=${most_lines} -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
endfunction()

# add_refusals(<test> <source> <comment that marks a case to leave out> <most lines, or 0> <compiler>...)
function(add_refusals test source left_out most_lines)
  add_test(NAME ${test} COMMAND ${ARGN} ${source})
  cases_of(cases ${source})
  list(FILTER cases EXCLUDE REGEX "// ${left_out}$")
  list(TRANSFORM cases REPLACE "^[^(]*\\(CASE_([a-z0-9_]+).*" "\\1")
  foreach(case IN LISTS cases)
    add_case(${test}/${case} ${source} ${case} ${most_lines} ${ARGN})
  endforeach()
endfunction()

set(left_out "nvcc only")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  string(APPEND left_out "|g.. 12 and clang")
endif()

if(PLEAT_TEST_MPI)
  add_refusals(refusals/ranks ${CMAKE_CURRENT_SOURCE_DIR}/mpi/ranks.cpp "(${left_out})" 30 ${host_compiler} ${mpi_flags})
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM topic)
  add_refusals(refusals/${topic} ${source} "(${left_out})" 30 ${host_compiler})
endforeach()

if(CMAKE_CUDA_COMPILER)
  foreach(source IN ITEMS devices.cu mistakes.cpp)
    cmake_path(GET source STEM topic)
    add_refusals(refusals/nvcc/${topic} ${CMAKE_CURRENT_SOURCE_DIR}/${source} "(not nvcc|g.. 12 and clang)" 30
                 ${nvcc} -x cu -c -Xcompiler=-fsyntax-only -o ${topic}.o)
  endforeach()
endif()

# Each of check.cmake's checks can fail.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/checker/poor_errors.cpp)
cases_of(cases ${source})
foreach(line IN LISTS cases)
  string(REGEX MATCH "CASE_([a-z_]+)\\) +// (.*)" matched "${line}")
  add_case(refusals/checker/${CMAKE_MATCH_1} ${source} ${CMAKE_MATCH_1} 30 ${host_compiler})
  set_tests_properties(refusals/checker/${CMAKE_MATCH_1} PROPERTIES PASS_REGULAR_EXPRESSION "${CMAKE_MATCH_2}")
endforeach()
