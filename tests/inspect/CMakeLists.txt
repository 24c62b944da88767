# Reports, profiles and traces. The tests tagged [browser] need Chromium, and run only when asked for by that tag.

pleat_add_tests(inspect)
target_link_libraries(test_inspect PRIVATE random_programs)
# Optimising the code that writes text would take a minute, and save a second.
set_source_files_properties(report.cpp page.cpp PROPERTIES COMPILE_OPTIONS -Og SKIP_PRECOMPILE_HEADERS ON)
target_compile_definitions(test_inspect PRIVATE PAGE_CHECKS="${CMAKE_CURRENT_SOURCE_DIR}/page_checks.js")

# Counts scratch without replacing the allocator, which the sanitizers need.
target_link_options(test_inspect PRIVATE LINKER:--wrap=_ZnwmSt11align_val_tRKSt9nothrow_t)

# For tools/compare_plans.
add_executable(print_plans EXCLUDE_FROM_ALL programs/print_plans.cpp)
target_link_libraries(print_plans PRIVATE random_programs)
