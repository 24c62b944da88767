// Every rank runs the same tests in the same order. So that they stay in step, a test never ends early on one alone.
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>

#include <iostream>

#include <catch2/catch_session.hpp>

// MPICH polls UCX without yielding, so with more ranks than cores each message would wait for a time slice.
extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto poll = reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  const unsigned events = poll(worker);
  if (events == 0) sched_yield();
  return events;
}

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
