# Tests of the tape.

set(PLEAT_ADBENCH_DIR "" CACHE PATH "A folder with ADBench's gmm and ba files, to check their published values")
option(PLEAT_TEST_ALL_OF_EIGEN "Test the tape on more of Eigen's decompositions, which compile for minutes" OFF)

set(decompositions decompositions/svd.cpp)
if(PLEAT_TEST_ALL_OF_EIGEN)
  list(APPEND decompositions decompositions/eigenproblems.cpp decompositions/factorizations.cpp
       decompositions/special_cases.cpp decompositions/unsupported.cpp)
endif()

pleat_add_tests(tape)
target_sources(test_tape PRIVATE ${decompositions})
target_include_directories(test_tape PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(test_tape PRIVATE Eigen3::Eigen)

# Two plug-ins of one source. Without unique symbols g++'s share nothing and can be unloaded, as clang's can.
add_library(tape_plugin_code OBJECT plugin/plugin.cpp)
set_target_properties(tape_plugin_code PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_options(tape_plugin_code PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_link_libraries(tape_plugin_code PUBLIC pleat::pleat)
foreach(plugin IN ITEMS tape_plugin tape_other_plugin)
  add_library(${plugin} MODULE)
  target_link_libraries(${plugin} PRIVATE tape_plugin_code ${CMAKE_DL_LIBS})
  add_dependencies(test_tape ${plugin})
endforeach()
set_source_files_properties(libraries.cpp PROPERTIES COMPILE_DEFINITIONS
  "PLUGIN_PATH=\"$<TARGET_FILE:tape_plugin>\";OTHER_PLUGIN_PATH=\"$<TARGET_FILE:tape_other_plugin>\"")
target_link_libraries(test_tape PRIVATE ${CMAKE_DL_LIBS})

if(PLEAT_TEST_ALL_OF_EIGEN)  # g++ 12 warns of its own AVX-512 intrinsics where Eigen uses them.
  set(eigen_options -DPLEAT_TEST_ALL_OF_EIGEN -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
else()  # Eigen's vector kernels would take twice as long to compile as the rest of the file.
  set(eigen_options -DEIGEN_DONT_VECTORIZE)
endif()
set_source_files_properties(eigen.cpp PROPERTIES COMPILE_OPTIONS "${eigen_options}")
# Their matrices are tiny, so optimizing would only make them slower to compile.
set_source_files_properties(${decompositions} PROPERTIES COMPILE_OPTIONS "${eigen_options};-O0" SKIP_PRECOMPILE_HEADERS ON)

option(PLEAT_TEST_EVERY_NESTING "Test second derivatives in every nesting of var and dual, with optimization" OFF)
if(PLEAT_TEST_EVERY_NESTING)
  set(slope_options -DPLEAT_TEST_EVERY_NESTING)
else()
  set(slope_options -O0)
endif()
set_source_files_properties(complex.cpp slopes.cpp PROPERTIES COMPILE_OPTIONS ${slope_options} SKIP_PRECOMPILE_HEADERS ON)

set(includes "$<TARGET_PROPERTY:test_tape,INCLUDE_DIRECTORIES>")
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only "-I$<JOIN:${includes},$<SEMICOLON>-I>")
add_test(NAME tape/refused COMMAND ${CMAKE_COMMAND} "-Dcompile=${compile}" -Dcase=no_rule -Dmany_errors=ON
         -Dsource=${CMAKE_CURRENT_SOURCE_DIR}/decompositions/refused.cpp -P ${PROJECT_SOURCE_DIR}/tests/refusals/check.cmake)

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
