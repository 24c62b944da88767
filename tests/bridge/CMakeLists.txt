# Tests of pipelines on the tape.

pleat_add_tests(bridge NO_PRELUDE)
target_link_libraries(test_bridge PRIVATE Eigen3::Eigen)
