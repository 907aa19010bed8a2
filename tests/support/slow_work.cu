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

// One kernel for all three uses: loading a second one in mid-test would wait for the first.
__global__ void write_late(int* to, const int* from, std::size_t count, int value) {
  constexpr unsigned long long delay = 80'000'000;
  for (const auto start = nanoseconds(); nanoseconds() - start < delay;) {
  }
  for (std::size_t i = threadIdx.x; i < count; i += blockDim.x) {
    to[i] = from != nullptr ? from[i] : value;
  }
}

}  // namespace

void fill_late(gpucontainers::stream_ref stream, int* to, std::size_t count, int value) {
  write_late<<<1, 256, 0, stream>>>(to, nullptr, count, value);
}

void copy_late(gpucontainers::stream_ref stream, int* to, const int* from, std::size_t count) {
  write_late<<<1, 256, 0, stream>>>(to, from, count, 0);
}

#else

void fill_late(gpucontainers::stream_ref /*stream*/, int* to, std::size_t count, int value) {
  std::fill_n(to, count, value);
}

void copy_late(gpucontainers::stream_ref /*stream*/, int* to, const int* from, std::size_t count) {
  std::copy_n(from, count, to);
}

#endif

void hold(gpucontainers::stream_ref stream) { fill_late(stream, nullptr, 0, 0); }

}  // namespace test
