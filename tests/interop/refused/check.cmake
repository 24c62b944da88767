# A script that passes if `source` gives exactly one error for each line marked `// refused: <text>`, which names that
# line and holds that text.

cmake_minimum_required(VERSION 3.25)

set(ENV{LC_ALL} C)
execute_process(COMMAND ${compile} ${source} ERROR_VARIABLE output)
message("${output}")
file(READ ${source} lines)
cmake_path(GET source FILENAME name)

# CMake's lists cannot hold semicolons or brackets.
string(REGEX REPLACE "[][;]" "" output "${output}")
string(REGEX REPLACE "[][;]" "" lines "${lines}")
string(REPLACE "\n" ";" lines "${lines}")

# g++ names the user's line before the error, and clang after it.
string(REGEX REPLACE "\n *[0-9]* \\| [^\n]*" "" output "${output}")
if(output MATCHES "required from here")
  string(REGEX REPLACE "( error: [^\n]*)" "\\1;" errors "${output}")
else()
  string(REPLACE " error: " "; error: " errors "${output}")
endif()
list(FILTER errors INCLUDE REGEX " error: ")

foreach(line IN LISTS lines)
  math(EXPR number "${number} + 1")
  if(line MATCHES "// refused: (.*)")
    set(wanted "${CMAKE_MATCH_1}")
    set(here ${errors})
    list(FILTER here INCLUDE REGEX "${name}:${number}:")
    list(FILTER errors EXCLUDE REGEX "${name}:${number}:")
    list(LENGTH here count)
    string(FIND "${here}" "${wanted}" position)
    if(NOT count EQUAL 1 OR position EQUAL -1)
      message(SEND_ERROR "Line ${number} gives ${count} errors, and must give one that says: ${wanted}")
    endif()
  endif()
endforeach()
if(errors)
  message(SEND_ERROR "There are errors on lines that are not marked")
endif()
