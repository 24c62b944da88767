# One source, built for two instruction sets and linked into one program.

if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  return()
endif()

pleat_add_tests(isa ${CMAKE_CURRENT_SOURCE_DIR}/linking.cpp)

# Unoptimised, so that every inline function is emitted and the linker has to choose. It takes the first copy that it
# meets, which here is the newer processor's.
foreach(level x86-64-v3 x86-64)
  string(MAKE_C_IDENTIFIER ${level} name)
  add_library(isa_${name} OBJECT residue.cpp)
  target_link_libraries(isa_${name} PRIVATE pleat::pleat)
  target_compile_options(isa_${name} PRIVATE -O0 -march=${level})
  target_compile_definitions(isa_${name} PRIVATE RESIDUE=residue_on_${name} IS_EVERYTHING_RIGHT=is_right_on_${name})
  target_link_libraries(test_isa PRIVATE isa_${name})

  add_library(isa_slope_${name} OBJECT slope.cpp)
  target_link_libraries(isa_slope_${name} PRIVATE pleat::pleat)
  target_compile_options(isa_slope_${name} PRIVATE -O0 -march=${level})
  target_compile_definitions(isa_slope_${name} PRIVATE SLOPE=slope_on_${name})
endforeach()

add_test(NAME "isa/no function that files share has a newer instruction"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_shared_code ${CMAKE_OBJDUMP} $<TARGET_OBJECTS:isa_x86_64_v3>)
add_test(NAME "isa/each processor's code has a namespace of its own"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_namespaces ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)

add_executable(isa_oldest oldest.cpp)
target_compile_options(isa_oldest PRIVATE -march=x86-64)
target_link_libraries(isa_oldest PRIVATE isa_x86_64_v3 isa_x86_64)

foreach(first newer older)
  add_executable(isa_${first}_first oldest_slope.cpp)
  target_compile_options(isa_${first}_first PRIVATE -march=x86-64)
endforeach()
target_link_libraries(isa_newer_first PRIVATE isa_slope_x86_64_v3 isa_slope_x86_64)
target_link_libraries(isa_older_first PRIVATE isa_slope_x86_64 isa_slope_x86_64_v3)

find_program(PLEAT_QEMU qemu-x86_64)
if(PLEAT_QEMU AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_test(NAME "isa/the oldest file runs on its processor, though it is linked last" COMMAND ${PLEAT_QEMU} -cpu qemu64 $<TARGET_FILE:isa_oldest>)
  add_test(NAME "isa/the tape runs on an old processor if its file is linked first" COMMAND ${PLEAT_QEMU} -cpu qemu64 $<TARGET_FILE:isa_older_first>)
  add_test(NAME "isa/the tape runs in any order on a processor that suits every file" COMMAND ${PLEAT_QEMU} -cpu max $<TARGET_FILE:isa_newer_first>)
  set(refused "isa/a tape that would run a newer file's functions is refused")
  add_test(NAME ${refused} COMMAND sh -c "ulimit -c 0; \"$@\"; true" sh ${PLEAT_QEMU} -cpu Nehalem $<TARGET_FILE:isa_newer_first>)
  set_tests_properties(${refused} PROPERTIES PASS_REGULAR_EXPRESSION "needs avx, which this processor lacks, is linked before .*slope.cpp")
endif()

pleat_add_dispatched_library(isa_dispatched dispatched.cpp)
target_compile_options(isa_dispatched PRIVATE -O0)
target_link_libraries(test_isa PRIVATE isa_dispatched)

# add_refused_library(<name> <source> <message>)
function(add_refused_library name source message)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${source}")
  add_library(isa_${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_test(NAME isa/refused/${name} COMMAND ${CMAKE_COMMAND} -Dobjects=$<TARGET_OBJECTS:isa_${name}> -Doutput=${name}.o
           -Dlibrary=${name} -Dcompiler=${CMAKE_CXX_COMPILER} -Dnm=${CMAKE_NM} -P ${PROJECT_SOURCE_DIR}/cmake/isolate.cmake)
  set_tests_properties(isa/refused/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}")
endfunction()

add_refused_library(early "int table() noexcept; int first = table();" "a file of early initialises a global")
add_refused_library(split "static int gain; int& setting() { return gain; }" "a file of split has a static variable, _ZL4gain,")
add_refused_library(idle "int table() { return 1; }" "no file of idle calls pleat::dispatch")

add_library(isa_cheap_shuffles OBJECT cheap_shuffles.cpp)
target_link_libraries(isa_cheap_shuffles PRIVATE pleat::pleat)
target_compile_options(isa_cheap_shuffles PRIVATE -O2 -march=x86-64-v3)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # clang chooses shuffles for itself.
  add_test(NAME "isa/AVX2 code avoids the slow instructions" COMMAND ${CMAKE_OBJDUMP} -d $<TARGET_OBJECTS:isa_cheap_shuffles>)
  set_tests_properties("isa/AVX2 code avoids the slow instructions" PROPERTIES PASS_REGULAR_EXPRESSION "vpmovsxwd"
                       FAIL_REGULAR_EXPRESSION "vp?gather|vperm(d|q|ps) |vperm2[if]128 +\\$0x31|vpsrldq|vpunpcklwd|vpcmpgtw")

  add_library(isa_few_lanes OBJECT few_lanes.cpp)
  target_link_libraries(isa_few_lanes PRIVATE pleat::pleat)
  target_compile_options(isa_few_lanes PRIVATE -O2 -march=x86-64-v4)
  add_test(NAME "isa/a few lanes fill a register without the stack" COMMAND ${CMAKE_OBJDUMP} -d $<TARGET_OBJECTS:isa_few_lanes>)
  set_tests_properties("isa/a few lanes fill a register without the stack" PROPERTIES PASS_REGULAR_EXPRESSION "zmm"
                       FAIL_REGULAR_EXPRESSION "%rsp")
endif()
