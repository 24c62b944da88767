// Starts and ends MPI, and lets only the first rank print.
#pragma once

#include <cstdio>

#include <pleat/mpi.hpp>

namespace fitting {

struct mpi_job {
  mpi_job() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    if (!is_first() && std::freopen("/dev/null", "w", stdout) == nullptr) std::perror("/dev/null");
  }
  mpi_job(const mpi_job&) = delete;
  mpi_job& operator=(const mpi_job&) = delete;
  ~mpi_job() { MPI_Finalize(); }

  static bool is_first() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
  }
};

}  // namespace fitting
