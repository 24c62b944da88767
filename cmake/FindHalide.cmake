# Finds Halide as Halide::Halide, and what its compiled pipelines need as Halide::Runtime. A prefix may be an
# installation or an unpacked wheel. Halide's own package would do, but it needs CMake 3.28 and Python's headers.

find_path(Halide_INCLUDE_DIR Halide.h PATH_SUFFIXES halide/include)
find_library(Halide_LIBRARY Halide HINTS ${Halide_INCLUDE_DIR}/../lib64 ${Halide_INCLUDE_DIR}/../lib NO_DEFAULT_PATH)

if(Halide_INCLUDE_DIR)
  file(STRINGS ${Halide_INCLUDE_DIR}/HalideRuntime.h Halide_VERSION REGEX "^#define HALIDE_VERSION_MAJOR ")
  string(REGEX MATCH "[0-9]+" Halide_VERSION "${Halide_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Halide REQUIRED_VARS Halide_LIBRARY Halide_INCLUDE_DIR Halide_VERSION
                                  VERSION_VAR Halide_VERSION)

if(NOT Halide_FOUND)
  unset(Halide_INCLUDE_DIR CACHE)  # An older copy must not hide the one that is installed next.
  unset(Halide_LIBRARY CACHE)
elseif(NOT TARGET Halide::Halide)
  add_library(Halide::Runtime INTERFACE IMPORTED)
  target_include_directories(Halide::Runtime INTERFACE ${Halide_INCLUDE_DIR})
  target_link_libraries(Halide::Runtime INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
  add_library(Halide::Halide SHARED IMPORTED)
  set_target_properties(Halide::Halide PROPERTIES IMPORTED_LOCATION ${Halide_LIBRARY})
  target_link_libraries(Halide::Halide INTERFACE Halide::Runtime)
endif()
