# Random pipelines and gradients, written as C++ and compiled to real kernels. tools/check_random_programs sets these
# to compile hundreds, from fresh seeds.

set(PLEAT_RANDOM_SEED 0 CACHE STRING "The seed of the first compiled random program")
set(PLEAT_RANDOM_FILES 1 CACHE STRING "Files of random programs, for each processor")
set(PLEAT_RANDOM_INSTRUCTIONS 800 CACHE STRING "A random program with more instructions than this is drawn again")
set(PLEAT_RANDOM_PROCESSORS default CACHE STRING "Values of -march; `default` is whatever the build has")

# For clang-tidy, which runs before they could be written.
if(PLEAT_RANDOM_FILES EQUAL 0)
  return()
endif()

add_custom_target(test_random)
set(seed ${PLEAT_RANDOM_SEED})

# add_random_tests(<name> <header that defines `tested`> cpu|gpu <files> <programs in each>) takes the next seeds.
function(add_random_tests name header target files programs_per_file)
  add_executable(test_random_${name})
  foreach(file RANGE 1 ${files})
    pleat_add_random_programs(test_random_${name} ${seed}.cpp ${header} ${target} ${seed} ${programs_per_file}
                              ${PLEAT_RANDOM_INSTRUCTIONS})
    math(EXPR seed "${seed} + ${programs_per_file}")
  endforeach()
  if(files GREATER 1)
    target_precompile_headers(test_random_${name} PRIVATE
      <catch2/catch_test_macros.hpp> ../${header} ../support/random/compiled.hpp)
  endif()
  catch_discover_tests(test_random_${name} TEST_PREFIX random/${name}/)
  add_dependencies(test_random test_random_${name})
  set(seed ${seed} PARENT_SCOPE)
endfunction()

foreach(processor IN LISTS PLEAT_RANDOM_PROCESSORS)
  add_random_tests(${processor} support/on_cpu.hpp cpu ${PLEAT_RANDOM_FILES} 6)
  if(NOT processor STREQUAL default)
    target_compile_options(test_random_${processor} PRIVATE -march=${processor})
  endif()
endforeach()

math(EXPR files_for_gpu "(${PLEAT_RANDOM_FILES} + 1) / 2")
add_random_tests(emulator gpu/on_emulator.hpp gpu ${files_for_gpu} 3)
