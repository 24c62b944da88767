# Tests of the passes, and of automatic schedules.

pleat_add_tests(schedule)
target_link_libraries(test_schedule PRIVATE random_programs)
target_compile_definitions(test_schedule PRIVATE DESIGN_PAGE="${PROJECT_SOURCE_DIR}/docs/design.md")
