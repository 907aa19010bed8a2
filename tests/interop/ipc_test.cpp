// Two processes share containers' memory. They part before either touches CUDA.
#include <gpucontainers/gpucontainers.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>

namespace gc = gpucontainers;

namespace {

struct parcel {
  cudaIpcMemHandle_t handle;
  std::size_t count;
};

using parcels = std::array<parcel, 4>;

bool change_the_shared_memory(int pipe_end) {
  parcels all{};
  if (read(pipe_end, &all, sizeof all) != sizeof all) return false;
  const gc::stream stream;
  int expected = 0;
  for (const parcel& each : all) {
    void* address = nullptr;
    gc::detail::backend::check(
        cudaIpcOpenMemHandle(&address, each.handle, cudaIpcMemLazyEnablePeerAccess),
        "cudaIpcOpenMemHandle");
    gc::device_vector<int> shared(stream);
    shared.adopt(static_cast<int*>(address), each.count, cudaIpcCloseMemHandle);
    if (shared != std::vector<int>(each.count, ++expected)) return false;
    gc::fill(shared, -1);
  }
  return true;
}

template <class Container>
parcel parcel_of(Container& container) {
  parcel made{{}, container.size()};
  gc::detail::backend::check(cudaIpcGetMemHandle(&made.handle, container.data().get()),
                             "cudaIpcGetMemHandle");
  return made;
}

template <class... Containers>
bool are_changed(const Containers&... containers) {
  return ((gc::to_host(containers) == std::vector<int>(containers.size(), -1)) && ...);
}

bool share_containers(int pipe_end, pid_t child) {
  const gc::stream stream;
  const gc::device_vector<int> neighbour(3, 9);
  static_cast<void>(gc::device_vector<int>(1001));
  gc::device_vector<int> reused(1000, 1);
  gc::device_vector<int> large(3'000'001, 2);
  gc::pitched_matrix<int> matrix(10, 8, 3);
  gc::device_vector<int, gc::device_malloc_allocator<int>> ordered(stream, 1000, 4);
  large.set_stream(stream);
  stream.synchronize();
  const parcels all{parcel_of(reused), parcel_of(large), parcel_of(matrix), parcel_of(ordered)};
  int status = -1;
  return write(pipe_end, &all, sizeof all) == sizeof all && waitpid(child, &status, 0) == child &&
         status == 0 && are_changed(reused, large, matrix, ordered) &&
         neighbour == std::vector<int>(3, 9);
}

}  // namespace

int main() try {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return 1;
  const pid_t child = fork();
  close(ends[child == 0 ? 1 : 0]);
  return (child == 0 ? change_the_shared_memory(ends[0]) : share_containers(ends[1], child)) ? 0
                                                                                             : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
