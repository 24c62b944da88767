# A script that passes if `source`, with CASE_<case> defined, fails to compile with the message that the case expects:
#
#   #elif defined(CASE_late_update)
#   // expect: "rows", "move the update above that read"
#   rows(x) += 1;  // here
#
# The output must hold every quoted text, and name the line marked `here` if there is one.

cmake_minimum_required(VERSION 3.25)

file(READ ${source} text)
string(REGEX MATCH "if defined\\(CASE_${case}\\)[^\n]*(\n([^#\n][^\n]*)?|\n#(define|include)[^\n]*)*" block "${text}")
string(REGEX MATCH "// expect:[^\n]*(\n *// *(expect: *)?\"[^\n]*)*" expectations "${block}")
if(NOT expectations MATCHES "\".+\"")
  message(FATAL_ERROR "CASE_${case} has no line like // expect: \"text\"")
endif()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${compile} -DCASE_${case} ${source} RESULT_VARIABLE failed ERROR_VARIABLE output)
message("${output}")
string(REGEX REPLACE "\"}, label<[0-9]+>{\"" "" output "${output}")  # clang gets a long message in lines.
if(NOT failed)
  message(FATAL_ERROR "CASE_${case} compiled, but must be refused")
endif()

function(expect wanted)
  string(FIND "${output}" "${wanted}" position)
  if(position EQUAL -1)
    message(SEND_ERROR "The compiler's output lacks: ${wanted}")
  endif()
endfunction()

# Not a foreach: the texts may hold semicolons and brackets, which CMake's lists cannot.
while(expectations MATCHES "\"(([^\"\\]|\\\\.)+)\"(.*)")
  set(expectations "${CMAKE_MATCH_3}")
  string(REPLACE "\\\"" "\"" wanted "${CMAKE_MATCH_1}")
  expect("${wanted}")
endwhile()

string(FIND "${block}" "// here" mark)
if(NOT mark EQUAL -1)
  string(FIND "${text}" "${block}" start)
  math(EXPR mark "${start} + ${mark}")
  string(SUBSTRING "\n${text}" 0 ${mark} above)
  string(REGEX REPLACE "[^\n]" "" newlines "${above}")
  string(LENGTH "${newlines}" line)
  cmake_path(GET source FILENAME name)
  if(NOT output MATCHES "${name}:${line}[^0-9]")
    message(SEND_ERROR "The compiler's output does not name ${name}:${line}")
  endif()
endif()
