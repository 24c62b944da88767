# A stand-in for the CUDA runtime, which interprets the kernels' PTX.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(simulated_cuda STATIC ${sources})
target_include_directories(simulated_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_compile_features(simulated_cuda PRIVATE cxx_std_20)

# add_simulated_tests(<name> <library>...) makes the program test_simulated_<name>.
function(add_simulated_tests name)
  add_executable(test_simulated_${name})
  set_target_properties(test_simulated_${name} PROPERTIES CUDA_RUNTIME_LIBRARY None)
  target_link_libraries(test_simulated_${name} PRIVATE ${ARGN} test_prelude simulated_cuda)
  catch_discover_tests(test_simulated_${name} TEST_PREFIX cuda/simulated/ TEST_SPEC "~[device_only]"
                       PROPERTIES ENVIRONMENT PLEAT_REQUIRE_GPU=1)
  add_dependencies(test_cuda test_simulated_${name})
endfunction()

add_simulated_tests(planted)
target_sources(test_simulated_planted PRIVATE planted.cu)
target_compile_options(test_simulated_planted PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=none>)
