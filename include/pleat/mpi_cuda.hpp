// Array pipelines that the ranks of an MPI communicator share, each on a GPU. It is for nvcc.
#pragma once

#include "cuda.hpp"
#include "mpi.hpp"

#include "api/mpi_cuda_pipeline.hpp"
