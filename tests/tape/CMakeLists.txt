# Tests of the tape.

set(PLEAT_ADBENCH_DIR "" CACHE PATH "A folder with ADBench's gmm and ba files, to check their published values")
option(PLEAT_TEST_ALL_OF_EIGEN "Test the tape on more of Eigen's decompositions, which compile for minutes" OFF)

pleat_add_tests(tape)
target_include_directories(test_tape PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(test_tape PRIVATE Eigen3::Eigen)

if(PLEAT_TEST_ALL_OF_EIGEN)  # g++ 12 warns of its own AVX-512 intrinsics where Eigen uses them.
  set(eigen_options -DPLEAT_TEST_ALL_OF_EIGEN -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
else()  # Eigen's vector kernels would take twice as long to compile as the rest of the file.
  set(eigen_options -DEIGEN_DONT_VECTORIZE)
endif()
set_source_files_properties(eigen.cpp PROPERTIES COMPILE_OPTIONS "${eigen_options}")

# Counts allocations without replacing the allocator, which the sanitizers need.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(test_tape PRIVATE LINKER:--wrap=malloc,--wrap=realloc,--wrap=_Znwm)
endif()

if(PLEAT_ADBENCH_DIR)
  add_test(NAME tape/adbench COMMAND test_tape [adbench] WORKING_DIRECTORY ${PLEAT_ADBENCH_DIR})
endif()

foreach(example fit_ode greeks)
  add_test(NAME tape/examples/${example} COMMAND ${example})
endforeach()
