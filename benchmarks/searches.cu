// Searches of a sorted range, and partitions.
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/partition.h>
#include <thrust/tabulate.h>

#include "thrust_pool.hpp"

namespace {

struct row_of_entry {
  int entries_per_row;

  __host__ __device__ int operator()(int entry) const { return entry / entries_per_row; }
};

struct random_below {
  unsigned bound;

  __host__ __device__ int operator()(std::size_t i) const {
    return static_cast<int>(bench::scramble{}(i) % bound);
  }
};

struct has_low_bit {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

void search_row_numbers(int count, int entries_per_row) {
  const int rows = count / entries_per_row;
  gc::device_vector<int> numbers(count);
  gc::device_vector<int> needles(rows);
  gc::device_vector<int> offsets(rows);
  thrust::tabulate(numbers.begin(), numbers.end(), row_of_entry{entries_per_row});
  thrust::tabulate(needles.begin(), needles.end(), random_below{static_cast<unsigned>(rows)});
  const auto compare = [&](const std::string& work, double target, const auto& call) {
    bench::against_pooled_thrust(
        work + " in " + std::to_string(count), target, [] {}, call, offsets);
  };
  const std::string many = std::to_string(rows);
  compare("upper_bound of " + many + " rising needles",
          count == 12'000'000 && rows > 1'000'000 ? 1.8 : 0.95, [&](auto first, auto... policy) {
            const thrust::counting_iterator<int> zero(0);
            return thrust::upper_bound(policy..., first(numbers), first(numbers) + count, zero,
                                       zero + rows, first(offsets)) -
                   first(offsets);
          });
  compare("lower_bound of " + many + " needles in no order", 0.95, [&](auto first, auto... policy) {
    return thrust::lower_bound(policy..., first(numbers), first(numbers) + count, first(needles),
                               first(needles) + rows, first(offsets)) -
           first(offsets);
  });
  if (entries_per_row != 3) return;
  compare("lower_bound of one value", 2, [&](auto first, auto... policy) {
    return thrust::lower_bound(policy..., first(numbers), first(numbers) + count, 777) -
           first(numbers);
  });
}

void split_by_low_bit(int count) {
  gc::device_vector<int> v(count);
  gc::device_vector<int> odd(count);
  gc::device_vector<int> even(count);
  const auto compare = [&](const std::string& work, const auto& call) {
    bench::against_pooled_thrust(
        work + ", " + std::to_string(count), count <= 1 << 20 ? 1.5 : 0.95,
        [&] { thrust::tabulate(v.begin(), v.end(), random_below{1000}); }, call, v, odd, even);
  };
  compare("partition", [&](auto first, auto... policy) {
    return thrust::partition(policy..., first(v), first(v) + count, has_low_bit{}) - first(v);
  });
  compare("stable_partition", [&](auto first, auto... policy) {
    return thrust::stable_partition(policy..., first(v), first(v) + count, has_low_bit{}) -
           first(v);
  });
  compare("partition_copy", [&](auto first, auto... policy) {
    return thrust::partition_copy(policy..., first(v), first(v) + count, first(odd), first(even),
                                  has_low_bit{})
               .first -
           first(odd);
  });
}

const bench::group sorted_searches("sorted_searches", [] {
  for (const int count : {1 << 16, 1 << 20, 12'000'000, 1 << 25}) {
    for (const int entries_per_row : {3, 10, 40}) search_row_numbers(count, entries_per_row);
  }
});

const bench::group partitions("partitions", [] {
  for (const int count : {1 << 10, 1 << 16, 1 << 20, 12'000'000, 1 << 26}) split_by_low_bit(count);
});

}  // namespace
