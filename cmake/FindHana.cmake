# Finds Boost.Hana as Hana::Hana. Header-only packages of Boost come without a CMake configuration.

find_path(Hana_INCLUDE_DIR boost/hana.hpp)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hana REQUIRED_VARS Hana_INCLUDE_DIR)

if(Hana_FOUND AND NOT TARGET Hana::Hana)
  add_library(Hana::Hana INTERFACE IMPORTED)
  target_include_directories(Hana::Hana INTERFACE ${Hana_INCLUDE_DIR})
endif()
