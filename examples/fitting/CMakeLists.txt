# Programs that descend a gradient. Each checks its own answer, and so doubles as a test.

foreach(example deblur wave learn_grid fit_ball elastic_body acoustic smoke cloth)
  add_executable(${example} ${example}.cpp)
  set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${example} PRIVATE image pleat::pleat)
endforeach()

if(TARGET pleat::mpi AND (PLEAT_BUILD_EXAMPLES OR PLEAT_TEST_MPI))
  add_executable(acoustic_mpi acoustic_mpi.cpp)
  set_target_properties(acoustic_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(acoustic_mpi PRIVATE image pleat::mpi)
endif()
