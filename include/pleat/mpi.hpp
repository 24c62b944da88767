// Array pipelines that the ranks of an MPI communicator share.
#pragma once

#include "pleat.hpp"

#include "api/mpi_pipeline.hpp"
#include "mpi/gather.hpp"
#include "mpi/npy_files.hpp"
