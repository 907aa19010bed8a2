#include <algorithm>

#include "support/slow_work.hpp"

namespace test {

#ifdef __CUDACC__

namespace {

__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// One kernel for all uses: loading a second one in mid-test would wait for the first.
__global__ void write_late(int* to, const int* from, std::size_t count, int value, unsigned delay,
                           const volatile int* turn = nullptr) {
  for (const auto start = nanoseconds(); nanoseconds() - start < delay;) {
    if (turn != nullptr && *turn != value) break;
  }
  for (std::size_t i = threadIdx.x; i < count; i += blockDim.x) {
    to[i] = from != nullptr ? from[i] : value;
  }
}

/// A held stream goes on once this has changed. A device reset frees it.
volatile int& turn() {
  namespace backend = gpucontainers::detail::backend;
  static int* pinned = nullptr;
  static backend::context owner{};
  if (!backend::is_alive(owner)) {
    backend::check(cudaMallocHost(&pinned, sizeof(int)), "cudaMallocHost");
    *pinned = 0;
    owner = backend::current_context();
  }
  return *pinned;
}

}  // namespace

held_stream::held_stream(native_stream stream, bool will_be_awaited) {
  const unsigned delay =
      will_be_awaited || is_under_compute_sanitizer() ? 5'000'000 : 2'000'000'000;
  write_late<<<1, 1, 0, stream>>>(nullptr, nullptr, 0, turn(), delay, &turn());
}

void held_stream::let_go() { turn() = turn() + 1; }

late_kernel_type* late_kernel() { return write_late; }

// compute-sanitizer finds a missing wait whatever the timing.
unsigned delay_nanoseconds() { return is_under_compute_sanitizer() ? 1'000'000 : 80'000'000; }

void fill_late(native_stream stream, int* to, std::size_t count, int value) {
  write_late<<<1, 256, 0, stream>>>(to, nullptr, count, value, delay_nanoseconds());
}

void copy_late(native_stream stream, int* to, const int* from, std::size_t count) {
  write_late<<<1, 256, 0, stream>>>(to, from, count, 0, delay_nanoseconds());
}

#else

held_stream::held_stream(native_stream /*stream*/, bool /*will_be_awaited*/) {}
void held_stream::let_go() {}

void fill_late(native_stream /*stream*/, int* to, std::size_t count, int value) {
  std::fill_n(to, count, value);
}

void copy_late(native_stream /*stream*/, int* to, const int* from, std::size_t count) {
  std::copy_n(from, count, to);
}

#endif

void hold(native_stream stream) { fill_late(stream, nullptr, 0, 0); }

}  // namespace test
