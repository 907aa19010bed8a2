// Creating and destroying vectors, and the memory that they take.
#include <cuda_runtime_api.h>

#include <cstdint>

#include "harness.hpp"

namespace {

void zeroed(std::size_t bytes, const std::string& detail, double target) {
  const std::size_t count = bytes / sizeof(int);
  const auto [theirs, ours] = bench::race(
      {41, 10}, [&] { const thrust::device_vector<int> v(count); },
      [&] { const gc::device_vector<int> v(count); });
  { const gc::device_vector<int> dirty(count, -1); }
  bench::verify(gc::device_vector<int>(count) == thrust::device_vector<int>(count), "zeroing");
  bench::report("create and destroy, zeroed, " + bench::size_text(bytes) + detail, "Thrust", theirs,
                ours, target);
}

void uninitialized_on_a_stream() {
  const gc::stream owner;
  cudaStream_t stream = owner;
  cudaMemPool_t pool = gc::device_pool::current().get();
  const auto [bare, ours] = bench::race(
      {41, 5000},
      [&] {
        void* block = nullptr;
        cudaMallocFromPoolAsync(&block, bench::mebibyte, pool, stream);
        cudaFreeAsync(block, stream);
      },
      [&] { const gc::device_vector<char> v(stream, bench::mebibyte, gc::no_init); });
  bench::verify(cudaGetLastError() == cudaSuccess, "the bare pool calls");
  bench::report("create and destroy, no_init, 1 MiB, on a stream", "bare pool calls", bare, ours,
                1 / 1.3);
}

/// Asks the driver, not the library's own counters.
void verify_footprint() {
  gc::device_vector<int> v(1000);
  v.reserve(1000003);
  gc::device_pool::current().release();
  std::uint64_t used = 0;
  cudaMemPoolGetAttribute(gc::device_pool::current().get(), cudaMemPoolAttrUsedMemCurrent, &used);
  bench::verify(used == 1000003 * sizeof(int), "device bytes in use: " + std::to_string(used));
}

const bench::group lifetime("lifetime", [] {
  verify_footprint();
  zeroed(64 * bench::mebibyte, "", 3);
  zeroed(bench::gibibyte, "", bench::no_target);
  zeroed(4 * bench::kibibyte, ", alone", bench::no_target);
  const thrust::device_vector<int> live(1);
  zeroed(4 * bench::kibibyte, ", beside a live vector", 1.3);
  uninitialized_on_a_stream();
});

}  // namespace
