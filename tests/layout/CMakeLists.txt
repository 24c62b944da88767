# Headers include each other only as docs/design.md says, and compile alone.

option(PLEAT_TEST_EVERY_HEADER "Check that the internal headers compile alone too, which takes minutes" OFF)

set(root ${PROJECT_SOURCE_DIR}/include/pleat)
set(check_includes -P ${CMAKE_CURRENT_SOURCE_DIR}/includes.cmake)
add_test(NAME layout/includes
         COMMAND ${CMAKE_COMMAND} -Droot=${root} -Ddesign=${PROJECT_SOURCE_DIR}/docs/design.md ${check_includes})

# Each of those checks can fail.
set(faulty ${CMAKE_CURRENT_SOURCE_DIR}/faulty)
add_test(NAME layout/includes/faulty
         COMMAND ${CMAKE_COMMAND} -Droot=${faulty}/include -Ddesign=${faulty}/design.md ${check_includes})
file(STRINGS ${faulty}/design.md faults REGEX "^- ")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${faulty}/design.md)
list(TRANSFORM faults REPLACE "^- (.*)" "\\1\n.*")
list(JOIN faults "" faults)
set_tests_properties(layout/includes/faulty PROPERTIES PASS_REGULAR_EXPRESSION "${faults}"
                     FAIL_REGULAR_EXPRESSION "(/lawful|plain|top)\\.hpp includes")

if(PLEAT_TEST_EVERY_HEADER)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.hpp)
else()
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.hpp ${root}/interop/*.hpp)
endif()
set(needs_nvcc "^(cuda[./]|api/cuda_pipeline|bridge/device_memory)")
set(needs_interop "^(tbb|interop/(dlpack|opencv))\\.hpp")
set(left_out "mpi_cuda")  # tests/mpi/on_gpu.cu starts with it.
if(NOT PLEAT_TEST_MPI)
  set(left_out "^(api/)?mpi[./_]")
endif()
list(FILTER headers EXCLUDE REGEX ${left_out})

add_library(layout_libraries INTERFACE)
target_link_libraries(layout_libraries INTERFACE pleat::pleat Eigen3::Eigen $<TARGET_NAME_IF_EXISTS:interop_libraries>
                      $<$<BOOL:${PLEAT_TEST_MPI}>:pleat::mpi>)
set(includes "$<TARGET_PROPERTY:layout_libraries,INTERFACE_INCLUDE_DIRECTORIES>")
# Named by -isystem, the compiler's own folder would come before the C++ library's, and break its #include_next.
set(others "$<FILTER:$<REMOVE_DUPLICATES:${includes}>,EXCLUDE,^(/usr|${PROJECT_SOURCE_DIR})/include$>")
separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
set(host_compiler ${CMAKE_CXX_COMPILER} -std=c++20 ${flags} -Wall -Wextra -Wshadow -Wconversion -Werror
    ${mpi_flags} -I${PROJECT_SOURCE_DIR}/include "$<$<BOOL:${others}>:-isystem$<JOIN:${others},$<SEMICOLON>-isystem>>")

file(GENERATE OUTPUT options CONTENT "$<JOIN:$<TARGET_PROPERTY:test_prelude,COMPILE_OPTIONS>, >"
     CONDITION $<COMPILE_LANGUAGE:CXX>)
add_test(NAME layout/strict_warnings
         COMMAND ${host_compiler} -fsyntax-only @options ${CMAKE_CURRENT_SOURCE_DIR}/strict_warnings.cpp COMMAND_EXPAND_LISTS)

foreach(header IN LISTS headers)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <pleat/${header}>\n")
  if(header MATCHES ${needs_nvcc})
    if(CMAKE_CUDA_COMPILER)
      add_test(NAME layout/nvcc/${header} COMMAND ${nvcc_to_ptx} -x cu ${source} -o ${source}.ptx)
    endif()
  elseif(PLEAT_TEST_INTEROP OR NOT header MATCHES ${needs_interop})
    add_test(NAME layout/alone/${header} COMMAND ${host_compiler} -fsyntax-only ${source} COMMAND_EXPAND_LISTS)
  endif()
endforeach()

# Every header that any compiler here can read, twice over and in reverse order.
file(GLOB_RECURSE every_header CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.hpp)
list(FILTER every_header EXCLUDE REGEX "${needs_nvcc}|${needs_interop}|${left_out}|^core/(begin|end)\\.hpp|^tape/eigen/")
list(REVERSE every_header)
list(TRANSFORM every_header REPLACE "(.+)" "#include <pleat/\\1>\n")
list(JOIN every_header "" every_header)
file(CONFIGURE OUTPUT every_header_once.cpp CONTENT "${every_header}")
# Only for clang-tidy, which checks it under the library's rules and not the tests'.
add_library(every_header_once OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/every_header_once.cpp)
target_link_libraries(every_header_once PRIVATE layout_libraries)
file(CONFIGURE OUTPUT every_header.cpp CONTENT "${every_header}${every_header}")
set(every_header ${CMAKE_CURRENT_BINARY_DIR}/every_header.cpp)
add_test(NAME "layout/headers may come in any order and number" COMMAND ${host_compiler} -fsyntax-only ${every_header}
         COMMAND_EXPAND_LISTS)
add_test(NAME "layout/no macro reaches the user" COMMAND ${host_compiler} -E -dM ${every_header} COMMAND_EXPAND_LISTS)
set_tests_properties("layout/no macro reaches the user" PROPERTIES PASS_REGULAR_EXPRESSION "#define XSIMD_VERSION_MAJOR"
                     FAIL_REGULAR_EXPRESSION "#define PLEAT([^_]|_[^M]|_M[^O])")  # Any but PLEAT_MODULE.
