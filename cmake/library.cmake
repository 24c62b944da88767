# pleat_add_library(<folder of sources> <folder of headers>) adds pleat_library, which holds what is not a template.
# An installed pleat builds it in the user's project too, so it always has that project's compiler and C++ library.

function(pleat_add_library sources headers)
  if(TARGET pleat_library)
    return()
  endif()
  add_library(pleat_library STATIC EXCLUDE_FROM_ALL ${sources}/run_call.cpp)
  target_include_directories(pleat_library PRIVATE ${headers})
  target_compile_features(pleat_library PRIVATE cxx_std_20)
  target_compile_definitions(pleat_library INTERFACE PLEAT_HAS_LIBRARY)
  target_link_libraries(pleat_library PRIVATE Threads::Threads)
  set_target_properties(pleat_library PROPERTIES POSITION_INDEPENDENT_CODE ON)

  # Files with any flags call it, and shared libraries hold it.
  target_compile_options(pleat_library PRIVATE -O2 -fexceptions -fno-fast-math -fno-sanitize=all -fno-lto)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    target_compile_options(pleat_library PRIVATE -march=x86-64)
  endif()
endfunction()
