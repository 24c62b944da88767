# The tape against Adept, and its bulk records against Eigen.

pleat_add_benchmark(tape_bulk bulk.cpp)
target_link_libraries(bench_tape_bulk PRIVATE Eigen3::Eigen)
# g++ 12 warns of its own AVX-512 intrinsics where Eigen uses them.
target_compile_options(bench_tape_bulk PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# Adept gets a prefix of its own and is linked statically, since its package brings another libstdc++.
set(prefix ${PLEAT_DEPS_DIR}/adept)
find_library(ADEPT_LIBRARY libadept.a HINTS ${prefix}/lib)
find_program(PLEAT_CONDA NAMES micromamba mamba conda)
if(NOT ADEPT_LIBRARY AND PLEAT_CONDA)
  message(STATUS "Installing Adept into ${prefix}")
  file(REMOVE_RECURSE ${prefix})
  execute_process(COMMAND ${PLEAT_CONDA} create --yes --quiet --prefix ${prefix} --override-channels
                          --channel conda-forge --no-deps adept=2.0.5)
  find_library(ADEPT_LIBRARY libadept.a HINTS ${prefix}/lib)
endif()
find_path(ADEPT_INCLUDE_DIR adept.h HINTS ${prefix}/include)
find_library(GOMP_LIBRARY NAMES libgomp.so.1 gomp)
if(NOT ADEPT_LIBRARY OR NOT ADEPT_INCLUDE_DIR OR NOT GOMP_LIBRARY)
  message(WARNING "Adept (conda-forge: adept) or libgomp is missing, so the tape is not timed against it.")
  return()
endif()

pleat_add_benchmark(tape adept.cpp)
target_include_directories(bench_tape SYSTEM PRIVATE ${ADEPT_INCLUDE_DIR})
target_compile_definitions(bench_tape PRIVATE ADEPT_STACK_THREAD_UNSAFE)
target_link_libraries(bench_tape PRIVATE ${ADEPT_LIBRARY} ${GOMP_LIBRARY})
