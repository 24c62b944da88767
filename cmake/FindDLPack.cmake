# Finds DLPack as DLPack::DLPack. Its own package calls release 1.3 "0.6", so the version is read from the header.

find_path(DLPack_INCLUDE_DIR dlpack/dlpack.h)

if(DLPack_INCLUDE_DIR)
  file(STRINGS ${DLPack_INCLUDE_DIR}/dlpack/dlpack.h DLPack_VERSION REGEX "^#define DLPACK_MAJOR_VERSION ")
  string(REGEX MATCH "[0-9]+" DLPack_VERSION "${DLPack_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DLPack REQUIRED_VARS DLPack_INCLUDE_DIR DLPack_VERSION VERSION_VAR DLPack_VERSION)

if(NOT DLPack_FOUND)
  unset(DLPack_INCLUDE_DIR CACHE)  # An older copy must not hide the one that is installed next.
elseif(NOT TARGET DLPack::DLPack)
  add_library(DLPack::DLPack INTERFACE IMPORTED)
  target_include_directories(DLPack::DLPack INTERFACE ${DLPack_INCLUDE_DIR})
endif()
