// A halo exchange and an all-reduce with NCCL, on the containers' own stream.
// `example_nccl_halo RANKS` starts one process a rank; with MPI, broadcast the id instead.
#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/pitched_matrix.hpp>

#include <nccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>
#include <string>

namespace gc = gpucontainers;

void check(ncclResult_t status) {
  if (status != ncclSuccess) throw std::runtime_error(ncclGetErrorString(status));
}

/// Each rank owns a band of a grid that wraps around, between two rows of its neighbours'.
bool exchange(ncclComm_t world, int rank, int ranks) {
  constexpr std::size_t rows = 4;
  constexpr std::size_t cols = 1001;
  const int above = (rank + ranks - 1) % ranks;
  const int below = (rank + 1) % ranks;
  const gc::stream stream;
  gc::pitched_matrix<int> band(stream, rows + 2, cols);
  for (std::size_t row = 1; row <= rows; ++row)
    gc::fill(band.row(row), 10 * rank + static_cast<int>(row));

  const auto row = [&](std::size_t index) { return band.row(index).data().get(); };
  check(ncclGroupStart());
  check(ncclSend(row(1), cols, ncclInt, above, world, stream));
  check(ncclRecv(row(rows + 1), cols, ncclInt, below, world, stream));
  check(ncclSend(row(rows), cols, ncclInt, below, world, stream));
  check(ncclRecv(row(0), cols, ncclInt, above, world, stream));
  check(ncclGroupEnd());

  gc::device_vector<int> sums(stream, cols, gc::no_init);
  check(ncclAllReduce(row(1), sums.data().get(), cols, ncclInt, ncclSum, world, stream));

  using ints = std::vector<int>;
  return gc::to_host(band.row(0)) == ints(cols, 10 * above + int{rows}) &&
         gc::to_host(band.row(rows + 1)) == ints(cols, 10 * below + 1) &&
         sums == ints(cols, 5 * ranks * (ranks - 1) + ranks);
}

/// Rank 0 makes the id and writes it to the pipe once for each of the others.
ncclComm_t join(int rank, int ranks, std::array<int, 2> pipe_ends) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess)
    throw std::runtime_error("gpucontainers needs a GPU");
  cudaSetDevice(rank % devices);
  // NCCL lets ranks share a GPU only if it takes them for different machines.
  if (ranks > devices) setenv("NCCL_HOSTID", ("rank" + std::to_string(rank)).c_str(), 1);

  ncclUniqueId id{};
  if (rank == 0) check(ncclGetUniqueId(&id));
  for (int turn = rank == 0 ? ranks - 1 : 1; turn > 0; --turn) {
    const auto bytes =
        rank == 0 ? write(pipe_ends[1], &id, sizeof id) : read(pipe_ends[0], &id, sizeof id);
    if (bytes != sizeof id) throw std::runtime_error("the NCCL id did not arrive");
  }
  ncclComm_t world = nullptr;
  check(ncclCommInitRank(&world, ranks, id, rank));
  return world;
}

int main(int argc, char** argv) try {
  const int ranks = argc > 1 ? std::stoi(argv[1]) : 1;
  std::array<int, 2> pipe_ends{};
  if (ranks < 1 || pipe(pipe_ends.data()) != 0)
    throw std::invalid_argument("cannot start that many ranks");
  int rank = ranks - 1;
  while (rank > 0 && fork() != 0) --rank;
  if (rank != 0) close(pipe_ends[1]);

  ncclComm_t world = join(rank, ranks, pipe_ends);
  bool is_right = exchange(world, rank, ranks);
  check(ncclCommDestroy(world));
  std::cout << "rank " << rank << " of " << ranks << (is_right ? " is right\n" : " is wrong\n");
  for (int status = 0; wait(&status) > 0;) is_right = is_right && status == 0;
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
