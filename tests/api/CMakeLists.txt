# Tests of compiled pipelines.

pleat_add_tests(api)

# Counts allocations without replacing the allocator, which the sanitizers need.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(test_api PRIVATE LINKER:--wrap=malloc,--wrap=_Znwm,--wrap=_Znam,--wrap=_ZnwmSt11align_val_t)
endif()
