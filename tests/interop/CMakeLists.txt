# Tests against other libraries, built if PLEAT_TEST_INTEROP is on.

pleat_add_tests(interop)
target_link_libraries(test_interop PRIVATE interop_libraries)

# These only compare addresses, so optimizing would only make them slower to compile.
set_source_files_properties(eigen.cpp standard.cpp untyped.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

set(includes "$<TARGET_PROPERTY:test_interop,INCLUDE_DIRECTORIES>")
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -w "-I$<JOIN:${includes},$<SEMICOLON>-I>")
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  list(APPEND compile -ferror-limit=0)
endif()
add_test(NAME interop/refused COMMAND ${CMAKE_COMMAND} "-Dcompile=${compile}"
         -Dsource=${CMAKE_CURRENT_SOURCE_DIR}/refused/mistakes.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/refused/check.cmake)
