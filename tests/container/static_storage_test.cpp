// Vectors that outlive main must end quietly, and empty ones must not start CUDA. No doctest here:
// the test is the program's exit status.
#include <gpucontainers/device_vector.hpp>
#include <iostream>

namespace gc = gpucontainers;

namespace {

gc::device_vector<int> global;
thread_local gc::device_vector<int> per_thread;

// Where there is no GPU any CUDA call throws, and with no handler here that fails the test.
bool empty_vectors_need_no_gpu() {
  gc::device_vector<int> blocking(0);
  gc::device_vector<int> ordered(gc::stream_ref{}, std::vector<int>{});
  blocking = ordered;
  ordered = std::move(blocking);
  ordered.reserve(0);
  ordered.shrink_to_fit();
  ordered.set_blocking();
  ordered.synchronize();
  return ordered == global && !(ordered < global);
}

}  // namespace

int main() {
  if (!empty_vectors_need_no_gpu()) return 1;
  try {
    static const gc::stream stream;
    static const gc::device_vector<int> ordered(stream, 10, 3);
    global.assign(10, 1);
    per_thread.assign(10, 2);
    return global[9] + per_thread[9] == ordered[9] ? 0 : 1;
  } catch (const gc::cuda_error& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
