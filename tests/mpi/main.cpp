// Every rank runs the same tests in the same order. So that they stay in step, a test never ends early on one alone.
#include <mpi.h>

#include <iostream>

#include <catch2/catch_session.hpp>

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Catch::Session session;
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  session.configData().rngSeed = 1;
  const int status = session.run(argc, argv);
  MPI_Finalize();
  return status;
}
