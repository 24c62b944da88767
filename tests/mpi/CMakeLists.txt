# Calls across ranks, under a real mpiexec. They are built if PLEAT_TEST_MPI is on.

if(NOT TARGET pleat::mpi)
  message(FATAL_ERROR "The tests in mpi/ need MPI, which FindMPI did not find")
endif()
set(PLEAT_MPI_RANKS "1;2;3;4;5;6;7;8" CACHE STRING "The numbers of ranks that the tests run on")

add_library(mpi_main OBJECT main.cpp)
target_link_libraries(mpi_main PUBLIC pleat::mpi Catch2::Catch2 ${CMAKE_DL_LIBS})

add_executable(test_mpi calls.cpp errors.cpp files.cpp fuzz.cpp spread.cpp time_steps.cpp traffic.cpp)
target_link_libraries(test_mpi PRIVATE mpi_main test_prelude random_programs)
set_source_files_properties(fuzz.cpp time_steps.cpp traffic.cpp PROPERTIES COMPILE_OPTIONS -Og)

extract_blocks(manual.cpp ${PROJECT_SOURCE_DIR}/docs/mpi.md)
add_executable(mpi_manual ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
target_link_libraries(mpi_manual PRIVATE pleat::mpi)
set_target_properties(mpi_manual PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(test_mpi acoustic_mpi mpi_manual)

# Open MPI would refuse to run as root, or with more ranks than cores.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe ASAN_OPTIONS=detect_leaks=0)

# add_mpi_test(<name> <ranks> <program> <argument>...)
function(add_mpi_test name ranks program)
  add_test(NAME mpi/${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                                    $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(mpi/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 240 PROCESSORS ${ranks})
endfunction()

foreach(ranks IN LISTS PLEAT_MPI_RANKS)
  add_mpi_test(${ranks}_ranks ${ranks} test_mpi)
endforeach()
add_mpi_test(acoustic 2 acoustic_mpi)
add_mpi_test(manual 3 mpi_manual)
set_tests_properties(mpi/manual PROPERTIES PASS_REGULAR_EXPRESSION "The plate holds 1000.0 after 500 steps")

add_test(NAME mpi/acoustic_differs_little
         COMMAND ${CMAKE_COMMAND} -Dfolder=${PROJECT_SOURCE_DIR}/examples/fitting -P ${CMAKE_CURRENT_SOURCE_DIR}/few_lines.cmake)

if(TARGET simulated_cuda)
  add_executable(test_mpi_cuda on_gpu.cu)
  set_target_properties(test_mpi_cuda PROPERTIES CUDA_RUNTIME_LIBRARY None)
  target_compile_options(test_mpi_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=none>)
  target_link_libraries(test_mpi_cuda PRIVATE mpi_main pleat::cuda test_prelude simulated_cuda)
  add_mpi_test(simulated_cuda 3 test_mpi_cuda)

  extract_blocks(manual.cu ${PROJECT_SOURCE_DIR}/docs/mpi.md)
  add_library(mpi_manual_on_gpu OBJECT ${CMAKE_CURRENT_BINARY_DIR}/manual.cu)
  target_link_libraries(mpi_manual_on_gpu PRIVATE pleat::cuda pleat::mpi)
  add_dependencies(test_mpi_cuda mpi_manual_on_gpu)
endif()
