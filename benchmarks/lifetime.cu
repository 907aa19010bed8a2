// Creating and destroying vectors, and the memory that they take.
#include <cuda_runtime_api.h>

#include <cstdint>

#include "harness.hpp"

#if __has_include(<cuda/buffer>)
#include <cuda/buffer>
#include <cuda/memory_pool>
#endif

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
  const auto make_ours = [&] {
    const gc::device_vector<char> v(stream, bench::mebibyte, gc::no_init);
  };
  const std::string work = "create and destroy, no_init, 1 MiB, on a stream";
  const auto [bare, ours] = bench::race(
      {41, 5000},
      [&] {
        void* block = nullptr;
        cudaMallocFromPoolAsync(&block, bench::mebibyte, pool, stream);
        cudaFreeAsync(block, stream);
      },
      make_ours);
  bench::verify(cudaGetLastError() == cudaSuccess, "the bare pool calls");
  bench::report(work, "bare pool calls", bare, ours, 1 / 1.3);
#if __has_include(<cuda/buffer>)
  const cuda::device_memory_pool_ref resource(pool);
  const auto times = bench::race(
      {41, 5000},
      [&] {
        const cuda::device_buffer<char> buffer(cuda::stream_ref(stream), resource, bench::mebibyte,
                                               cuda::no_init);
      },
      make_ours);
  bench::report(work, "cuda::buffer", times[0], times[1], bench::no_target);
#endif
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
