// Results that stay on the device, against CUB with its scratch memory ready.
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "harness.hpp"

namespace {

struct small_number {
  __host__ __device__ int operator()(std::size_t index) const {
    return bench::scramble{}(index) % 64 == 0 ? 1 : 0;
  }
};

struct is_odd_number {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

struct add_one {
  __device__ void operator()(int& value) const { ++value; }
};

void reduce_flat(const gc::stream& stream, unsigned power) {
  gc::device_vector<float> v(stream, std::size_t{1} << power, gc::no_init);
  gc::transform(gc::indices(v.size()), v, small_number{});
  gc::device_scalar<float> theirs(stream);
  gc::device_scalar<float> ours(stream);
  const auto cub_sum = bench::with_scratch_ready([&](void* scratch, std::size_t& bytes) {
    cub::DeviceReduce::Sum(scratch, bytes, v.data().get(), theirs.data().get(),
                           static_cast<int>(v.size()), stream);
  });
  const auto times =
      bench::race({21, power < 24 ? 100 : 10}, cub_sum, [&] { gc::reduce_into(v, ours); });
  bench::verify(ours.value() == theirs.value(), "reduce_into");
  bench::report("reduce_into, 2^" + std::to_string(power), "cub::DeviceReduce", times[0], times[1],
                0.95);
}

void reduce_grid(const gc::stream& stream, std::size_t cols) {
  const std::size_t rows = (std::size_t{1} << 26U) / cols;
  gc::pitched_matrix<float> m(stream, rows, cols, gc::no_init);
  gc::transform(gc::indices(m.size()), m, small_number{});
  const gc::device_vector<float> flat(stream, m.begin(), m.end());
  gc::device_vector<float> by_row(stream, rows);
  gc::device_vector<float> by_col(stream, cols);
  gc::device_scalar<float> total(stream);
  const auto [whole, each_row, each_col] = bench::race(
      {11, 10}, [&] { gc::reduce_into(flat, total); }, [&] { gc::reduce_rows(m, by_row); },
      [&] { gc::reduce_cols(m, by_col); });
  const std::string shape = std::to_string(rows) + " x " + std::to_string(cols);
  for (const gc::device_vector<float>* totals : {&by_row, &by_col}) {
    bench::verify(thrust::reduce(totals->begin(), totals->end()) == total.value(), shape);
  }
  bench::report("reduce_rows, " + shape, "a flat reduction", whole, each_row, 0.8);
  bench::report("reduce_cols, " + shape, "a flat reduction", whole, each_col, 0.8);
}

void select_flat(const gc::stream& stream) {
  gc::device_vector<int> v(stream, std::size_t{1} << 26U, gc::no_init);
  gc::transform(gc::indices(v.size()), v, bench::scramble{});
  gc::device_vector<int> theirs(stream, v.size());
  gc::device_scalar<int> count(stream);
  gc::bounded_vector<int> ours(stream, v.size());
  const auto cub_select = bench::with_scratch_ready([&](void* scratch, std::size_t& bytes) {
    cub::DeviceSelect::If(scratch, bytes, v.data().get(), theirs.data().get(), count.data().get(),
                          static_cast<int>(v.size()), is_odd_number{}, stream);
  });
  const auto times =
      bench::race({15, 5}, cub_select, [&] { gc::copy_if_into(v, ours, is_odd_number{}); });
  theirs.resize(count.value());
  bench::verify(gc::to_device(ours) == theirs, "copy_if_into");
  bench::report("copy_if_into, 2^26", "cub::DeviceSelect", times[0], times[1], 0.95);
}

void read_sparse_source(const gc::stream& stream) {
  constexpr std::size_t capacity = std::size_t{1} << 28U;
  gc::bounded_vector<int> full(stream, capacity);
  gc::bounded_vector<int> sparse(stream, capacity);
  full.assign_range(gc::indices(capacity));
  sparse.assign_range(gc::indices(capacity / 100));
  gc::bounded_vector<int> kept(stream, capacity);
  gc::bounded_vector<int> sums(stream, capacity);
  gc::device_scalar<long long> total(stream);
  const auto compare = [&](const std::string& name, const auto& read) {
    const auto times = bench::race(
        {7, 3}, [&] { read(full); }, [&] { read(sparse); });
    bench::report(name + " from 1% of 2^28", "the same when full", times[0], times[1], 10);
  };
  compare("reduce_into", [&](auto& from) { gc::reduce_into(from, total); });
  const long long n = capacity / 100;
  bench::verify(total.value() == n * (n - 1) / 2, "reduce_into");
  compare("copy_if_into", [&](auto& from) { gc::copy_if_into(from, kept, is_odd_number{}); });
  bench::verify(kept.size() == capacity / 200, "copy_if_into");
  compare("unique_into", [&](auto& from) { gc::unique_into(from, kept); });
  compare("reduce_by_key_into",
          [&](auto& from) { gc::reduce_by_key_into(from, from, kept, sums); });
  bench::verify(sums.size() == capacity / 100, "reduce_by_key_into");
  compare("for_each_element", [&](auto& from) { gc::for_each_element(from, add_one{}); });
}

const bench::group results("results", [] {
  const gc::stream stream;
  for (unsigned power = 10; power <= 28; power += 2) reduce_flat(stream, power);
  for (const unsigned power : {3U, 5U, 8U, 13U, 18U, 21U, 23U}) {
    reduce_grid(stream, std::size_t{1} << power);
  }
  select_flat(stream);
  read_sparse_source(stream);
});

}  // namespace
