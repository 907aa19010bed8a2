// Two processes share one vector's memory. They part before either touches CUDA.
#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/memory/device_malloc.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>

namespace gc = gpucontainers;

namespace {

constexpr std::size_t count = 1000;

bool change_the_shared_vector(int pipe_end) {
  cudaIpcMemHandle_t handle{};
  if (read(pipe_end, &handle, sizeof handle) != sizeof handle) return false;
  void* address = nullptr;
  gc::detail::backend::check(cudaIpcOpenMemHandle(&address, handle, cudaIpcMemLazyEnablePeerAccess),
                             "cudaIpcOpenMemHandle");
  const gc::stream stream;
  gc::device_vector<int> shared(stream);
  shared.adopt(static_cast<int*>(address), count, cudaIpcCloseMemHandle);
  const bool saw_ones = shared == std::vector<int>(count, 1);
  gc::fill(shared, 2);
  return saw_ones;
}

bool share_a_vector(int pipe_end, pid_t child) {
  cudaIpcMemHandle_t handle{};
  gc::device_vector<int> pooled(count);
  const bool pool_is_refused = !gc::device_pool::current().is_pooled() ||
                               cudaIpcGetMemHandle(&handle, pooled.data().get()) != cudaSuccess;
  gc::device_vector<int, gc::device_malloc_allocator<int>> v(count, 1);
  gc::detail::backend::check(cudaIpcGetMemHandle(&handle, v.data().get()), "cudaIpcGetMemHandle");
  int status = -1;
  return write(pipe_end, &handle, sizeof handle) == sizeof handle &&
         waitpid(child, &status, 0) == child && status == 0 && v == std::vector<int>(count, 2) &&
         pool_is_refused;
}

}  // namespace

int main() try {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return 1;
  const pid_t child = fork();
  close(ends[child == 0 ? 1 : 0]);
  return (child == 0 ? change_the_shared_vector(ends[0]) : share_a_vector(ends[1], child)) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
