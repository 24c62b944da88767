# pleat_add_libraries(<folder of sources> <folder of headers>) adds pleat_library and pleat_report_library, which hold
# what is not a template. An installed pleat builds them in the user's project too, so they always have that project's
# compiler and C++ library.

# pleat_add_static_library(<name> <sources> <folder of headers> <the macro that tells the headers of it>)
function(pleat_add_static_library name sources headers macro)
  # Emscripten cannot link files that differ in their flags for threads or for exceptions, so each has its own copy.
  if(EMSCRIPTEN)
    add_library(${name} INTERFACE)
    return()
  endif()

  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} PRIVATE ${headers})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_definitions(${name} INTERFACE ${macro})
  target_link_libraries(${name} PRIVATE Hana::Hana Threads::Threads)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)

  # Files with any flags call it, and shared libraries hold it.
  target_compile_options(${name} PRIVATE -O2 -fexceptions -fno-fast-math -fno-sanitize=all -fno-lto)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    target_compile_options(${name} PRIVATE -march=x86-64)
  endif()
endfunction()

function(pleat_add_libraries sources headers)
  if(TARGET pleat_library)
    return()
  endif()
  pleat_add_static_library(pleat_library "${sources}/run_call.cpp;${sources}/run_steps.cpp" ${headers}
                           PLEAT_HAS_LIBRARY)
  pleat_add_static_library(pleat_report_library ${sources}/write_report.cpp ${headers} PLEAT_HAS_REPORTS)
endfunction()
