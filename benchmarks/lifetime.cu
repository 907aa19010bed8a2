// Creating and destroying vectors, and the memory that they take.
#include <cuda_runtime_api.h>

#include <cstdint>

#include "harness.hpp"

namespace {

void zeroed(std::size_t bytes, const std::string& detail, double target) {
  const std::size_t count = bytes / sizeof(int);
  const auto [theirs, ours] = bench::race_apart(
      {41, 10}, [&] { const thrust::device_vector<int> v(count); },
      [&] { const gc::device_vector<int> v(count); });
  { const gc::device_vector<int> dirty(count, -1); }
  bench::verify(gc::device_vector<int>(count) == thrust::device_vector<int>(count), "zeroing");
  bench::report("create and destroy, zeroed, " + bench::size_text(bytes) + detail, "Thrust", theirs,
                ours, target);
}

/// Asks the driver, not the library's own counters. The block is too large to be rounded up.
void verify_footprint() {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 1000);
  v.reserve(10000003);
  gc::device_pool::current().release();
  std::uint64_t used = 0;
  cudaMemPoolGetAttribute(gc::device_pool::current().get(), cudaMemPoolAttrUsedMemCurrent, &used);
  bench::verify(used == 10000003 * sizeof(int), "device bytes in use: " + std::to_string(used));
}

const bench::group lifetime("lifetime", [] {
  verify_footprint();
  zeroed(64 * bench::mebibyte, "", 3);
  zeroed(bench::gibibyte, "", bench::no_target);
  zeroed(4 * bench::kibibyte, ", alone", bench::no_target);
  const thrust::device_vector<int> live(1);
  zeroed(4 * bench::kibibyte, ", beside a live vector", 1.3);
});

}  // namespace
