# Tests against other libraries, built if PLEAT_TEST_INTEROP is on.

pleat_add_tests(interop)
target_link_libraries(test_interop PRIVATE interop_libraries)
