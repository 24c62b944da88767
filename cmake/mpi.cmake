# Adds pleat::mpi, if there is an MPI.

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI has removed")
find_package(MPI 3 QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND NOT TARGET pleat_mpi)
  add_library(pleat_mpi INTERFACE)
  add_library(pleat::mpi ALIAS pleat_mpi)
  target_link_libraries(pleat_mpi INTERFACE pleat::pleat MPI::MPI_CXX)
endif()
