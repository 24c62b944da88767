# Code that is built with -ffast-math or its parts, checked by code that is not.

set(PLEAT_TEST_FAST_MATH "" CACHE STRING
    "Sets of flags, such as '-Ofast;-O2 -ffinite-math-only', under which to check every operation too")

function(add_fast_math_tests name flags)
  list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE checks)
  list(TRANSFORM checks PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE checks)
  list(TRANSFORM ARGN REPLACE "(.+)" "built_fast/\\1.cpp" OUTPUT_VARIABLE subjects)
  separate_arguments(flags NATIVE_COMMAND "${flags}")
  add_library(${name}_subjects OBJECT ${subjects})
  target_link_libraries(${name}_subjects PRIVATE pleat::pleat)
  target_include_directories(${name}_subjects PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_subjects PRIVATE ${flags} $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-ofast>)

  add_executable(test_${name} ${checks} $<TARGET_OBJECTS:${name}_subjects>)
  target_link_libraries(test_${name} PRIVATE test_prelude)
  target_precompile_headers(test_${name} REUSE_FROM test_prelude)
  catch_discover_tests(test_${name} TEST_PREFIX ${name}/)
endfunction()

add_fast_math_tests(fast_math -Ofast programs)

foreach(flags IN LISTS PLEAT_TEST_FAST_MATH)
  string(MAKE_C_IDENTIFIER "fast_math${flags}" name)
  add_fast_math_tests(${name} "${flags}" programs operations)
  add_dependencies(test_fast_math test_${name})
endforeach()

add_executable(unseen_flags unseen_flags.cpp)
target_link_libraries(unseen_flags PRIVATE pleat::pleat)
target_compile_options(unseen_flags PRIVATE -O1 "$<$<CXX_COMPILER_ID:Clang>:-fno-honor-nans>")
add_test(NAME "fast_math/flags that no macro tells of are refused" COMMAND unseen_flags)
set_tests_properties("fast_math/flags that no macro tells of are refused" PROPERTIES
                     PASS_REGULAR_EXPRESSION "compiled to assume no NaN or no infinity.*use -ffinite-math-only")
