# The manual's code, taken from the pages themselves: see extract.cmake.

set(docs ${PROJECT_SOURCE_DIR}/docs)
set(faulty ${CMAKE_CURRENT_SOURCE_DIR}/faulty)
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy runs before anything is extracted.

# The tutorial is a program, and is run. The Catch2 program beside it checks what it prints and draws.
extract_blocks(tutorial.cpp ${docs}/tutorial.md)
add_executable(tutorial ${CMAKE_CURRENT_BINARY_DIR}/tutorial.cpp)
target_link_libraries(tutorial PRIVATE image pleat::pleat)

pleat_add_tests(docs)
add_dependencies(test_docs tutorial)
target_link_libraries(test_docs PRIVATE image)
target_compile_definitions(test_docs PRIVATE TUTORIAL_PROGRAM="$<TARGET_FILE:tutorial>" MANUAL="${docs}")
set_target_properties(test_docs PROPERTIES EXPORT_COMPILE_COMMANDS ON)

# large_image.cpp runs this one.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${docs}/language.md)
file(READ ${docs}/language.md language)
string(REGEX MATCH "```cpp\n([^`]*)```" fenced "${language}")
file(CONFIGURE OUTPUT first_example.inc CONTENT "${CMAKE_MATCH_1}")
target_include_directories(test_docs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The other pages are only checked, and as one file, so that a pipeline which several of them call is worked out once.
file(GLOB pages CONFIGURE_DEPENDS ${docs}/*.md)
list(REMOVE_ITEM pages ${docs}/tutorial.md ${docs}/mpi.md ${docs}/python.md)  # tests/mpi and tests/python run theirs.
if(NOT PLEAT_TEST_INTEROP)
  list(REMOVE_ITEM pages ${docs}/arrays.md ${docs}/opencv.md ${docs}/projects.md)
endif()
list(PREPEND pages ${PROJECT_SOURCE_DIR}/README.md)
extract_blocks(snippets.cpp ${pages})
extract_blocks(wrong_code.cpp ${faulty}/wrong_code.md)
add_custom_target(extracted_snippets ALL DEPENDS snippets.cpp wrong_code.cpp)

add_library(snippet_libraries INTERFACE)
target_link_libraries(snippet_libraries INTERFACE pleat::pleat Eigen3::Eigen $<TARGET_NAME_IF_EXISTS:interop_libraries>
                      $<$<BOOL:${PLEAT_TEST_MPI}>:pleat::mpi>)

# Other libraries are system ones, whose warnings are not ours. A fragment does not use all that it declares, and a
# main() in a namespace has no implicit return.
set(folders $<TARGET_PROPERTY:snippet_libraries,INTERFACE_INCLUDE_DIRECTORIES>)
set(folders "$<FILTER:${folders},EXCLUDE,^/usr/include$|^${PROJECT_SOURCE_DIR}/include$>")
set(definitions $<TARGET_PROPERTY:snippet_libraries,INTERFACE_COMPILE_DEFINITIONS>)
file(GENERATE OUTPUT flags CONTENT "
  -std=c++20 ${CMAKE_CXX_FLAGS} $<JOIN:$<TARGET_PROPERTY:test_prelude,COMPILE_OPTIONS>, >
  -Werror -Wno-unused -Wno-unused-parameter -Wno-return-type
  $<$<BOOL:${definitions}>:-D$<JOIN:${definitions}, -D>>
  -I\"${PROJECT_SOURCE_DIR}/include\" -isystem \"$<JOIN:${folders},\" -isystem \">\"
" CONDITION $<COMPILE_LANGUAGE:CXX>)
set(check ${CMAKE_CXX_COMPILER} @flags -fsyntax-only)
add_test(NAME docs/snippets COMMAND ${check} snippets.cpp)

if(CMAKE_CUDA_COMPILER)
  extract_blocks(tutorial.cu ${docs}/tutorial.md)
  add_executable(tutorial_on_gpu ${CMAKE_CURRENT_BINARY_DIR}/tutorial.cu)
  target_link_libraries(tutorial_on_gpu PRIVATE image pleat::cuda)
  # Stops a compiler that would take all of the machine's memory.
  set_target_properties(tutorial_on_gpu PROPERTIES CUDA_COMPILER_LAUNCHER "prlimit;--as=11000000000")

  extract_blocks(snippets.cu ${pages})
  add_library(snippets_on_gpu OBJECT ${CMAKE_CURRENT_BINARY_DIR}/snippets.cu)
  target_link_libraries(snippets_on_gpu PRIVATE snippet_libraries pleat::cuda)
endif()

# add_failure(<test> <what it must print> <command>...) shows that a check can fail.
function(add_failure name expected)
  add_test(NAME docs/faulty/${name} COMMAND ${ARGN})
  set_tests_properties(docs/faulty/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_failure(wrong_code "wrong_code.md:6:[0-9]+: error" ${check} wrong_code.cpp)
foreach(page IN ITEMS no_language unknown_language indented unclosed)
  add_failure(${page} "Error.*${page}.md:3:" ${CMAKE_COMMAND} -Dpages=${faulty}/${page}.md -Doutput=${page}.cpp -P ${extract})
endforeach()

# The reference has every public name. clang cannot parse the headers that hold kernels.
find_program(CLANG_QUERY NAMES clang-query-19 clang-query)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CLANG_QUERY)
  set(root ${PROJECT_SOURCE_DIR}/include)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/pleat/*.hpp ${root}/pleat/interop/*.hpp)
  list(FILTER headers EXCLUDE REGEX mpi_cuda)
  if(NOT PLEAT_TEST_MPI)
    list(FILTER headers EXCLUDE REGEX "/mpi")
  endif()
  list(TRANSFORM headers REPLACE "/cuda.hpp" "/cuda/device_view.hpp")
  if(NOT PLEAT_TEST_INTEROP)
    list(FILTER headers EXCLUDE REGEX "dlpack|opencv|tbb")
  endif()
  list(JOIN headers ">\n#include <" headers)
  file(CONFIGURE OUTPUT headers.cpp CONTENT "#include <${headers}>\n")

  set(find_unlisted ${CMAKE_COMMAND} -Dquery=${CLANG_QUERY} -Dreference=${docs}/reference.md)
  set(script -P ${CMAKE_CURRENT_SOURCE_DIR}/names.cmake)
  add_test(NAME docs/reference COMMAND ${find_unlisted} -Dsource=headers.cpp ${script})
  add_failure(unlisted_names "\n3 matches.*needs a line" ${find_unlisted} -Dsource=${faulty}/unlisted_names.cpp ${script})
endif()
