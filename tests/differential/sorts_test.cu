// Sorts by floats, by long integers and by tuples, with values that are wide or zipped.
#include <thrust/sort.h>

#include "differential/sorts.hpp"

using test::compare_sorts;
using test::draw;
using test::sorted_counts;

namespace {

gc::device_vector<int> places(std::ptrdiff_t count) {
  return gc::to_device(
      gc::iterator_range(thrust::counting_iterator<int>(0), static_cast<std::size_t>(count)));
}

template <class Key>
struct drawn_pair {
  test::drawn<Key> draw;

  __host__ __device__ cuda::std::pair<short, signed char> operator()(std::size_t i) const {
    return {static_cast<short>(draw(i)), static_cast<signed char>(draw(~i))};
  }
};

using wide = cuda::std::tuple<long long, long long, long long>;

struct widen {
  __host__ __device__ wide operator()(long long i) const { return {i, -i, 3 * i}; }
};

}  // namespace

TEST_CASE("floats sort as in Thrust, bit for bit" * doctest::test_suite("Thrust copies padding")) {
  test::for_each_trial<float>([](const auto& inputs, test::spread /*kind*/) {
    inputs.compare("sort",
                   [](auto r, auto... policy) { return thrust::sort(policy..., r.a, r.a_end), 0; });
    inputs.compare("falling", [](auto r, auto... policy) {
      return thrust::stable_sort_by_key(policy..., r.a, r.a_end, r.places,
                                        cuda::std::greater<float>()),
             0;
    });
  });
}

TEST_CASE("long keys sort as in Thrust, however their upper bits tie") {
  for (const std::ptrdiff_t n : sorted_counts()) {
    // The last leaves a run that the sample is likely to miss.
    for (const std::ptrdiff_t tied : {std::ptrdiff_t{0}, n / 2, n, n / 1500}) {
      CAPTURE(n);
      CAPTURE(tied);
      auto keys = draw<long long>(n, {0});
      thrust::tabulate(keys.begin(), keys.begin() + tied,
                       test::drawn<long long>{900, -(1LL << 50U)});
      auto values = places(n);
      compare_sorts(
          [&](auto first, auto... policy) {
            thrust::stable_sort_by_key(policy..., first(keys), first(keys) + n, first(values),
                                       cuda::std::greater<>());
          },
          keys, values);
    }
  }
}

TEST_CASE("tuples of integers sort as in Thrust" * doctest::test_suite("Thrust copies padding")) {
  const test::drawn<long long> spreads[] = {{1, 5},     {3}, {1 << 20},
                                            {100, -50}, {0}, {50, -4096, 1024}};
  unsigned turn = 0;
  for (const std::ptrdiff_t n : sorted_counts()) {
    for (int each = 0; each < 5; ++each) {
      CAPTURE(n);
      CAPTURE(turn);
      auto spread = spreads[turn++ % 6];
      auto major = draw<long long>(n, spread);
      spread = spreads[turn / 6 % 6];
      spread.seed = 1;
      auto minor = draw<long long>(n, spread);
      gc::device_vector<int> rows(major.begin(), major.end());
      gc::device_vector<unsigned> columns(minor.begin(), minor.end());
      gc::device_vector<cuda::std::pair<short, signed char>> pairs(rows.size());
      thrust::tabulate(pairs.begin(), pairs.end(), drawn_pair<long long>{spread});
      auto values = places(n);
      compare_sorts(
          [&](auto first, auto... policy) {
            const auto narrow = thrust::make_zip_iterator(first(rows), first(columns));
            thrust::stable_sort_by_key(policy..., narrow, narrow + n, first(values));
            const auto broad = thrust::make_zip_iterator(first(major), first(minor));
            thrust::stable_sort_by_key(
                policy..., broad, broad + n, first(values),
                cuda::std::greater<cuda::std::tuple<long long, long long>>());
            thrust::sort(policy..., first(pairs), first(pairs) + n);
          },
          rows, columns, major, minor, pairs, values);
    }
  }
}

TEST_CASE("wide and zipped values go with their keys" *
          doctest::test_suite("Thrust copies padding")) {
  for (const std::ptrdiff_t n : sorted_counts()) {
    CAPTURE(n);
    auto keys = draw<int>(n, {1000, -500});
    auto more_keys = draw<int>(n, {0});
    auto last_keys = draw<int>(n, {7});
    auto numbers = places(n);
    auto bytes = draw<char>(n, {100});
    gc::device_vector<wide> rows(keys.size());
    thrust::tabulate(rows.begin(), rows.end(), widen{});
    compare_sorts(
        [&](auto first, auto... policy) {
          thrust::stable_sort_by_key(policy..., first(keys), first(keys) + n, first(rows));
          thrust::stable_sort_by_key(policy..., first(more_keys), first(more_keys) + n,
                                     thrust::make_zip_iterator(first(rows), first(numbers)));
          thrust::stable_sort_by_key(policy..., first(last_keys), first(last_keys) + n,
                                     thrust::make_zip_iterator(first(bytes), first(numbers)));
        },
        keys, more_keys, last_keys, numbers, bytes, rows);
  }
}

// Thrust's own sort cannot be given that allocator when the library takes every call.
#ifndef SERVED_ITERATOR
namespace {

/// Has so many bytes to give.
struct tight_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    if (used + bytes > limit) throw std::bad_alloc();
    peak = std::max(peak, used += bytes);
    return gc::device_malloc<char>(static_cast<std::size_t>(bytes)).get();
  }
  void deallocate(char* block, std::size_t bytes) {
    used -= static_cast<std::ptrdiff_t>(bytes);
    gc::device_free(gc::device_ptr<char>(block));
  }

  std::ptrdiff_t limit;
  std::ptrdiff_t used = 0;
  std::ptrdiff_t peak = 0;
};

}  // namespace

TEST_CASE("a sort takes at most twice Thrust's scratch memory, and makes do with Thrust's") {
  static constexpr std::ptrdiff_t n = 2'000'000;
  const auto peak_of = [&](auto first, std::ptrdiff_t limit) {
    auto rows = draw<int>(n, {1 << 20});
    auto columns = draw<int>(n, {1 << 20, 0, 1, 1});
    auto values = places(n);
    tight_allocator allocator{limit};
    const auto keys = thrust::make_zip_iterator(first(rows), first(columns));
    thrust::stable_sort_by_key(thrust::cuda::par(allocator), keys, keys + n, first(values));
    CHECK(thrust::is_sorted(keys, keys + n));
    CHECK(rows[7] == test::drawn<int>{1 << 20}(static_cast<std::size_t>(int{values[7]})));
    CHECK(allocator.used == 0);
    return allocator.peak;
  };
  const auto ours = [](auto& v) { return v.begin(); };
  const std::ptrdiff_t thrusts = peak_of([](auto& v) { return test::unserved(v); }, PTRDIFF_MAX);
  const std::ptrdiff_t unlimited = peak_of(ours, PTRDIFF_MAX);
  CHECK((thrusts < unlimited && unlimited <= 2 * thrusts));
  CHECK(peak_of(ours, thrusts) == thrusts);
}
#endif
