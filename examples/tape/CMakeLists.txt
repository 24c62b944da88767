# Programs that use the tape. Each checks its own answer, and so doubles as a test.

foreach(example fit_ode greeks)
  add_executable(${example} ${example}.cpp)
  set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${example} PRIVATE pleat::pleat)
endforeach()
