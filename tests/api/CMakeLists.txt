# Tests of compiled pipelines.

pleat_add_tests(api)

# Counts allocations without replacing the allocator, which the sanitizers need.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(test_api PRIVATE LINKER:--wrap=malloc,--wrap=_Znwm,--wrap=_Znam,--wrap=_ZnwmSt11align_val_t)
endif()

add_library(unoptimised OBJECT objects/unoptimised.cpp)
target_link_libraries(unoptimised PRIVATE pleat::pleat)
target_compile_options(unoptimised PRIVATE -O0)
add_test(NAME "api/an unoptimised object file is small" COMMAND sh -c "test `wc -c <'$<TARGET_OBJECTS:unoptimised>'` -lt 20000000")
