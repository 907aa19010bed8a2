// Calls whose sizes only the device knows, against CUB with the size on the host, and a whole
// pipeline of them against Thrust with a pool.
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>

#include "thrust_pool.hpp"

namespace {

struct low_bits {
  __host__ __device__ unsigned operator()(unsigned value) const { return value / 2 % 65'536; }
};

struct is_kept {
  __host__ __device__ bool operator()(unsigned value) const { return value % 2 != 0; }
};

using numbers = gc::device_vector<unsigned>;
using bounded_numbers = gc::bounded_vector<unsigned>;

numbers random_numbers(const gc::stream& stream, std::size_t count) {
  numbers result(stream, count, gc::no_init);
  gc::transform(gc::indices(count), result, bench::scramble{});
  return result;
}

void full_vectors(const gc::stream& stream) {
  static constexpr int count = 1 << 24;
  const numbers input = random_numbers(stream, count);
  numbers theirs(stream, count);
  numbers their_values(stream, count);
  bounded_numbers from(stream, count);
  bounded_numbers ours(stream, count);
  bounded_numbers our_values(stream, count);
  from.assign_range(input);
  const unsigned* const in = input.data().get();
  unsigned* const out = theirs.data().get();
  const auto compare = [&](const std::string& name, double target, const auto& by_cub,
                           const auto& call) {
    const auto times = bench::race({11, 5}, bench::with_scratch_ready(by_cub), call);
    bench::verify(gc::to_device(ours) == theirs, name);
    bench::report(name + ", 2^24", "CUB", times[0], times[1], target);
  };
  compare(
      "transform_into", 0.9,
      [&](void* scratch, std::size_t& /*bytes*/) {
        if (scratch != nullptr)
          cub::DeviceTransform::Transform(in, out, count, low_bits{}, stream.get());
      },
      [&] { gc::transform_into(from, ours, low_bits{}); });
  compare(
      "inclusive_scan_into", 0.9,
      [&](void* scratch, std::size_t& bytes) {
        cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count, stream.get());
      },
      [&] { gc::inclusive_scan_into(from, ours); });
  compare(
      "exclusive_scan_into", 0.9,
      [&](void* scratch, std::size_t& bytes) {
        cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, count, stream.get());
      },
      [&] { gc::exclusive_scan_into(from, ours); });
  compare(
      "sort_into", 0.8,
      [&](void* scratch, std::size_t& bytes) {
        cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count, 0, 32, stream.get());
      },
      [&] { gc::sort_into(from, ours); });
  compare(
      "sort_by_key_into", 0.8,
      [&](void* scratch, std::size_t& bytes) {
        cub::DeviceRadixSort::SortPairs(scratch, bytes, in, out, in, their_values.data().get(),
                                        count, 0, 32, stream.get());
      },
      [&] { gc::sort_by_key_into(from, from, ours, our_values); });
}

void nearly_empty_vectors(const gc::stream& stream) {
  static constexpr std::size_t capacity = std::size_t{1} << 28U;
  bounded_numbers full(stream, capacity);
  bounded_numbers sparse(stream, capacity);
  bounded_numbers out(stream, capacity);
  full.assign_range(gc::indices(capacity));
  sparse.assign_range(gc::indices(capacity / 100));
  const auto compare = [&](const std::string& name, const auto& read) {
    const auto times = bench::race(
        {7, 3}, [&] { read(full); }, [&] { read(sparse); });
    bench::verify(out.size() == capacity / 100, name);
    bench::report(name + " from 1% of 2^28", "the same when full", times[0], times[1], 10);
  };
  compare("transform_into", [&](auto& from) { gc::transform_into(from, out, low_bits{}); });
  compare("inclusive_scan_into", [&](auto& from) { gc::inclusive_scan_into(from, out); });
}

/// Selects half, makes keys of them, sorts, sums by key and scans the sums.
void whole_pipeline(const gc::stream& stream, unsigned power, double target) {
  const std::ptrdiff_t count = std::ptrdiff_t{1} << power;
  const numbers input = random_numbers(stream, count);
  thrust::device_vector<unsigned> storage(4 * count);
  const thrust::device_ptr<const unsigned> first(input.data().get());
  const auto kept = storage.data();
  const auto keys = kept + count;
  const auto groups = keys + count;
  const auto sums = groups + count;
  auto sums_end = sums;
  const auto by_thrust = [&] {
    const auto policy = thrust::cuda::par_nosync(bench::thrust_scratch()).on(stream);
    const auto kept_end = thrust::copy_if(policy, first, first + count, kept, is_kept{});
    const auto keys_end = thrust::transform(policy, kept, kept_end, keys, low_bits{});
    thrust::sort_by_key(policy, keys, keys_end, kept);
    sums_end = thrust::reduce_by_key(policy, keys, keys_end, kept, groups, sums).second;
    thrust::inclusive_scan(policy, sums, sums_end, sums);
  };

  bounded_numbers our_kept(stream, count);
  bounded_numbers our_keys(stream, count);
  bounded_numbers our_groups(stream, count);
  bounded_numbers our_sums(stream, count);
  const gc::graph pipeline = gc::capture(stream, [&] {
    gc::copy_if_into(input, our_kept, is_kept{});
    gc::transform_into(our_kept, our_keys, low_bits{});
    gc::sort_by_key_into(our_keys, our_kept, our_keys, our_kept);
    gc::reduce_by_key_into(our_keys, our_kept, our_groups, our_sums);
    gc::inclusive_scan_into(our_sums, our_sums);
  });
  const auto times = bench::race({15, power < 20 ? 20 : 3}, by_thrust, [&] { pipeline.launch(); });
  bench::verify(gc::to_device(our_sums) == numbers(sums, sums_end), "the pipeline");
  bench::report("select, transform, sort, reduce by key and scan, 2^" + std::to_string(power),
                "Thrust with a pool", times[0], times[1], target);
  bench::release_thrust_pool();
}

const bench::group pipelines("pipelines", [] {
  const gc::stream stream;
  full_vectors(stream);
  nearly_empty_vectors(stream);
  whole_pipeline(stream, 14, 2.5);
  whole_pipeline(stream, 20, bench::no_target);
  whole_pipeline(stream, 24, 0.7);
});

}  // namespace
