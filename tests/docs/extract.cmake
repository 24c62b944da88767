# A script that writes the blocks of `pages` to `output`, which takes the cpp ones and, if it is a .cu file, the cuda ones.
#
# The first page is at global scope, so the others can use what it defines. Each block of those opens a namespace,
# inside that of the block before. A block of statements is put in a function by a line above it:
#
#   <!-- inside void example(float gain) { buffer<float, 2> photo; -->

cmake_minimum_required(VERSION 3.25)

set(compiled cpp)
if(output MATCHES "\\.cu$")
  list(APPEND compiled cuda)
endif()

list(GET pages 0 first)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  if(cuda IN_LIST compiled AND NOT page STREQUAL first AND NOT rest MATCHES "```cuda")
    continue()
  endif()
  string(APPEND rest "\n")
  set(number 0)
  foreach(variable language opening closing)
    set(${variable} "")
  endforeach()

  # Not a foreach: lines may hold semicolons and brackets, which CMake's lists cannot.
  while(rest MATCHES "^([^\n]*)\n(.*)")
    set(before "${line}")
    set(line "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    math(EXPR number "${number} + 1")
    set(placed "#line ${number} \"${page}\"\n")

    if(language AND line MATCHES "^ *```$")
      if(language IN_LIST compiled AND opening)
        string(APPEND code "}\n")
      endif()
      set(language "")
      set(opening "")
    elseif(language IN_LIST compiled AND line MATCHES "^ *#include")
      string(APPEND includes "${placed}${line}\n")
    elseif(language IN_LIST compiled)
      string(APPEND code "${placed}${line}\n")
    elseif(language)
      continue()
    elseif(line MATCHES "^<!-- inside (.*) -->$")
      set(opening "${placed}${CMAKE_MATCH_1}\n")
    elseif(line MATCHES "^ *```(cpp|cuda|cmake|python|sh|text|toml)$")
      set(language ${CMAKE_MATCH_1})
      set(opened ${number})
      if(language IN_LIST compiled)
        if(NOT page STREQUAL first)
          math(EXPR blocks "${blocks} + 1")
          string(APPEND code "namespace block_${blocks} {\n")
          string(APPEND closing "}")
        endif()
        string(APPEND code "${opening}")
      endif()
    elseif(line MATCHES "```|~~~" OR (line MATCHES "^(    |\t)" AND before STREQUAL ""))
      message(FATAL_ERROR "${page}:${number}: fence this block as cpp, cuda, cmake, python, sh, text or toml")
    endif()
  endwhile()

  if(language)
    message(FATAL_ERROR "${page}:${opened}: this block is not closed")
  endif()
  string(APPEND code "${closing}\n")
endforeach()

file(WRITE ${output} "${includes}${code}")
