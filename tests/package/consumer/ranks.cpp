// Prints an element of an array that the ranks have gathered.
#include <cstdio>

#include <pleat/mpi.hpp>

int main() {
  MPI_Init(nullptr, nullptr);
  pleat::distributed<int, 1> numbers{MPI_COMM_WORLD, {4}};
  numbers.local()(3) = 7;
  std::printf("%d\n", pleat::gather(numbers)(3));
  MPI_Finalize();
}
