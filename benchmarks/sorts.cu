// The sorts that real programs spend their time in, and keys that defeat each shortcut.
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <cstdint>

#include "thrust_pool.hpp"

namespace {

using bench::of_count;

constexpr int twelve_million = 12'000'000;

/// Random bits under `mask`. Of each 256 keys, `tied` have their upper half cleared.
template <class Key>
struct random_key {
  std::uint64_t mask = ~std::uint64_t{0};
  unsigned tied = 0;
  std::size_t seed = 0;

  __host__ __device__ Key operator()(std::size_t i) const {
    const bench::scramble draw;
    const std::uint64_t upper = i % 256 < tied ? 0 : draw(~i);
    const std::uint64_t bits = (upper << 32U | draw(i + (seed << 32U))) & mask;
    if constexpr (std::is_floating_point_v<Key>) {
      return static_cast<Key>(static_cast<std::int64_t>(bits)) / 1024;
    } else {
      return static_cast<Key>(bits);
    }
  }
};

struct corners {
  float at[6];
};

template <class Key>
void sort_numbers(const std::string& keys, int count, double target, random_key<Key> draw = {}) {
  gc::device_vector<Key> v(count);
  bench::against_pooled_thrust(
      of_count("sort of " + keys, count), target,
      [&] { thrust::tabulate(v.begin(), v.end(), draw); },
      [&](auto first, auto... policy) {
        return thrust::sort(policy..., first(v), first(v) + count), 0;
      },
      v);
}

void sort_by_two_columns(const std::string& keys, int count, double target, std::uint64_t mask) {
  gc::device_vector<int> rows(count);
  gc::device_vector<int> columns(count);
  gc::device_vector<int> values(count);
  const auto refill = [&] {
    thrust::tabulate(rows.begin(), rows.end(), random_key<int>{mask});
    thrust::tabulate(columns.begin(), columns.end(), random_key<int>{mask, 0, 1});
    thrust::sequence(values.begin(), values.end());
  };
  const auto sort = [&](auto first, auto... policy) {
    const auto both = thrust::make_zip_iterator(first(rows), first(columns));
    return thrust::sort_by_key(policy..., both, both + count, first(values)), 0;
  };
  bench::against_pooled_thrust(of_count("sort_by_key, a zip of " + keys, count), target, refill,
                               sort, rows, columns, values);
}

struct random_pair {
  std::uint64_t mask;

  __host__ __device__ cuda::std::pair<int, int> operator()(std::size_t i) const {
    return {random_key<int>{mask}(i), random_key<int>{mask, 0, 1}(i)};
  }
};

void sort_by_pairs(const std::string& keys, int count, double target, std::uint64_t mask) {
  gc::device_vector<cuda::std::pair<int, int>> pairs(count);
  gc::device_vector<int> values(count);
  const auto refill = [&] {
    thrust::tabulate(pairs.begin(), pairs.end(), random_pair{mask});
    thrust::sequence(values.begin(), values.end());
  };
  const auto sort = [&](auto first, auto... policy) {
    return thrust::sort_by_key(policy..., first(pairs), first(pairs) + count, first(values)), 0;
  };
  bench::against_pooled_thrust(of_count("sort_by_key, a pair of " + keys, count), target, refill,
                               sort, pairs, values);
}

void sort_wide_values(int count, double target) {
  gc::device_vector<int> keys(count);
  gc::device_vector<corners> boxes(count);
  gc::device_vector<int> numbers(count);
  const auto refill = [&] {
    thrust::tabulate(keys.begin(), keys.end(), random_key<int>{});
    thrust::sequence(numbers.begin(), numbers.end());
  };
  const auto sort = [&](auto first, auto... policy) {
    const auto values = thrust::make_zip_iterator(first(boxes), first(numbers));
    return thrust::sort_by_key(policy..., first(keys), first(keys) + count, values), 0;
  };
  bench::against_pooled_thrust(of_count("sort_by_key, zipped values of 28 bytes", count), target,
                               refill, sort, keys, numbers);
}

const bench::group sorts("sorts", [] {
  constexpr std::uint64_t narrow = (1U << 20U) - 1;
  constexpr std::uint64_t any = ~std::uint64_t{0};
  for (const int count : {200, 1 << 10, 1 << 12, 1 << 13, 1 << 15, 1 << 16, 1 << 17, 150'000,
                          1 << 18, 1 << 19, 1 << 20, 5'000'000, twelve_million, 1 << 25}) {
    const auto target_if = [](bool applies, double target) { return applies ? target : 0.95; };
    sort_by_two_columns("two integers under 2^20", count, target_if(count == twelve_million, 1.7),
                        narrow);
    sort_by_two_columns("any two integers", count, target_if(count == twelve_million, 1.3), any);
    sort_wide_values(count, target_if(count == 1 << 20 || count == twelve_million, 2.2));
    sort_numbers<std::uint64_t>("random 64-bit keys", count, target_if(count >= 1 << 16, 1.3));
    sort_numbers<std::uint64_t>("64-bit keys, half in one run", count, 0.95, {any, 128});
    sort_numbers<float>("floats", count, target_if(count <= 1 << 17, 1.2));
    sort_numbers<double>("doubles", count, target_if(count <= 1 << 17, 1.2));
    sort_numbers<int>("ints", count, 0.95);
    sort_numbers<short>("shorts", count, 0.95);
    sort_numbers<unsigned char>("bytes", count, 0.95);
  }
  sort_by_pairs("two integers under 2^20", twelve_million, 1.7, narrow);
  sort_by_pairs("any two integers", twelve_million, 1.3, any);
});

}  // namespace
