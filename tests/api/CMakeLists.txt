# Tests of compiled pipelines.

pleat_add_tests(api)

# Counts allocations without replacing the allocator, which the sanitizers need.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(test_api PRIVATE LINKER:--wrap=malloc,--wrap=_Znwm,--wrap=_Znam,--wrap=_ZnwmSt11align_val_t
                      LINKER:--wrap=_ZnwmSt11align_val_tRKSt9nothrow_t)
endif()

add_library(unoptimised OBJECT objects/unoptimised.cpp)
target_link_libraries(unoptimised PRIVATE pleat::pleat)
target_compile_options(unoptimised PRIVATE -O0)
add_test(NAME "api/an unoptimised object file is small" COMMAND sh -c "test `wc -c <'$<TARGET_OBJECTS:unoptimised>'` -lt 20000000")

add_executable(without_exceptions objects/without_exceptions.cpp)
target_link_libraries(without_exceptions PRIVATE pleat::pleat)
target_compile_options(without_exceptions PRIVATE -O0 -fno-exceptions -fno-rtti -fsanitize=undefined -fno-sanitize-recover=all)
target_link_options(without_exceptions PRIVATE -fsanitize=undefined)
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME "api/pleat runs with no exceptions or RTTI, under UBSan" COMMAND without_exceptions)
  add_test(NAME "api/with no exceptions an error aborts" COMMAND sh -c "'$<TARGET_FILE:without_exceptions>' faulty; echo status $?")
  set_tests_properties("api/pleat runs with no exceptions or RTTI, under UBSan" PROPERTIES
                       PASS_REGULAR_EXPRESSION "^value 9, 1 call, slope 30\n$")
  set_tests_properties("api/with no exceptions an error aborts" PROPERTIES
                       PASS_REGULAR_EXPRESSION "pleat: input 'in' has .0, 8. in dimension 0, but .0, 9. is needed.*status 134")
endif()
