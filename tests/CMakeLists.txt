# One Catch2 program per folder. A folder with a CMakeLists.txt of its own describes itself.

set(PLEAT_TEST_SUBSET "" CACHE STRING "Folders and files under tests/ to build; all of them if empty")
option(PLEAT_TEST_INTEROP "Test against OpenCV, oneTBB, mdspan and DLPack; the first two must be installed" OFF)
option(PLEAT_TEST_OPENCV "Test <pleat/ops.hpp> against the newest OpenCV, which is installed from conda-forge" OFF)
option(PLEAT_TEST_MPI "Test calls across ranks, with the MPI that FindMPI finds" OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
include(Catch)

# Linked into every test. A Catch2 built by g++ 13 counts on libstdc++ to construct std::cout, which 12's leaves to us.
file(CONFIGURE OUTPUT prelude.cpp CONTENT "#include <iostream>\n")
add_library(test_prelude OBJECT ${CMAKE_CURRENT_BINARY_DIR}/prelude.cpp)
target_include_directories(test_prelude PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(test_prelude PUBLIC pleat::pleat Catch2::Catch2WithMain)

# Only Catch2 is precompiled, so that each test still proves that the headers it names stand alone.
target_precompile_headers(test_prelude PRIVATE
  <catch2/catch_template_test_macros.hpp> <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators_all.hpp>
  <catch2/matchers/catch_matchers_all.hpp> )

# pleat_add_tests(<folder> [NO_PRELUDE] [<source>...]) makes the program test_<folder>, by default of the folder's
# every .cpp file. NO_PRELUDE is for sources with flags of their own, which the precompiled header would not match.
function(pleat_add_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_PRELUDE "" "")
  set(sources ${arg_UNPARSED_ARGUMENTS})
  if(NOT sources)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp)
  endif()
  if(PLEAT_TEST_SUBSET AND NOT folder IN_LIST PLEAT_TEST_SUBSET)
    list(JOIN PLEAT_TEST_SUBSET "|" chosen)
    list(FILTER sources INCLUDE REGEX "/tests/(${chosen})$")
  endif()

  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_prelude)
  if(NOT arg_NO_PRELUDE)
    target_precompile_headers(test_${folder} REUSE_FROM test_prelude)
  endif()
  catch_discover_tests(test_${folder} TEST_PREFIX ${folder}/)
endfunction()

if(PLEAT_TEST_SUBSET)
  set(folders ${PLEAT_TEST_SUBSET})
else()
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp */*.cu */CMakeLists.txt)
  if(NOT PLEAT_TEST_SLOW)
    list(FILTER folders EXCLUDE REGEX "^(docs|fast_math|gpu|isa|layout|plugins|random|refusals)/")
  endif()
endif()
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders python support)  # pytest runs the first.
if(NOT PLEAT_TEST_OPENCV)
  list(REMOVE_ITEM folders opencv)
endif()
if(NOT PLEAT_TEST_MPI)
  list(REMOVE_ITEM folders mpi)
endif()

# Other folders use these libraries too, whether or not interop/ is in the subset.
if(PLEAT_TEST_INTEROP)
  include(interop/libraries.cmake)
elseif(PLEAT_TEST_SUBSET AND interop IN_LIST folders)
  message(FATAL_ERROR "The tests in interop/ need -DPLEAT_TEST_INTEROP=ON")
else()
  list(REMOVE_ITEM folders interop)
endif()

# The passes, the interpreter and the oracle, compiled once for every test that builds its graphs at run time.
add_library(test_support STATIC EXCLUDE_FROM_ALL support/interpreted.cpp support/interpreted_gpu.cpp)
target_link_libraries(test_support PUBLIC test_prelude)

# Random programs and their oracle. Optimising them further would take far longer than it saves.
file(GLOB sources CONFIGURE_DEPENDS support/random/*.cpp)
list(FILTER sources EXCLUDE REGEX write_programs)
add_library(random_programs STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(random_programs PUBLIC test_support)
target_compile_options(random_programs PRIVATE -Og)
add_executable(write_programs EXCLUDE_FROM_ALL support/random/write_programs.cpp)
target_link_libraries(write_programs PRIVATE random_programs)
set_source_files_properties(support/random/build.cpp support/random/build_operations.cpp
                            support/random/write_programs.cpp PROPERTIES COMPILE_OPTIONS -O0)

# pleat_add_random_programs(<test> <file> <header that defines `tested`> cpu|gpu <first seed> <count> <most instructions>)
function(pleat_add_random_programs test file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${test}_${file})
  add_custom_command(OUTPUT ${source} COMMAND write_programs ${source} ${ARGN} DEPENDS write_programs VERBATIM)
  target_sources(${test} PRIVATE ${source})
  target_link_libraries(${test} PRIVATE test_prelude random_programs)
endfunction()

# extract_blocks(<source to make> <page>...) takes the code from pages of the manual.
set(extract ${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.cmake)
function(extract_blocks source)
  add_custom_command(OUTPUT ${source} DEPENDS ${ARGN} ${extract} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-Dpages=${ARGN}" -Doutput=${source} -P ${extract})
endfunction()

# For tests that call nvcc themselves. Small pipelines need no other flag.
set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=sm_80 --Werror=all-warnings
    "-I$<JOIN:$<TARGET_PROPERTY:test_prelude,INCLUDE_DIRECTORIES>,$<COMMA>>")
set(nvcc_to_ptx ${nvcc} --ptx)

# For those that call the host's compiler on <pleat/mpi.hpp>.
list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_flags)
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_folders)
list(APPEND mpi_flags ${mpi_folders})

foreach(folder IN LISTS folders)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  else()
    pleat_add_tests(${folder})
    target_link_libraries(test_${folder} PRIVATE test_support)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/fuzz.cpp)
      target_link_libraries(test_${folder} PRIVATE random_programs)
    endif()
  endif()
endforeach()
