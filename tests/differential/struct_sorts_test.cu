// Sorts by a key that `gc::by` computes, and under the user's comparison with wide values.
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform.h>

#include <algorithm>

#include "differential/sorts.hpp"

using test::anchored;
using test::guarded;

namespace {

struct particle {
  double mass;
  int cell;
  short layer;
  short kind;
  long long id;

  __host__ __device__ bool operator==(const particle& other) const { return id == other.id; }
};

struct make_particle {
  __host__ __device__ particle operator()(std::size_t i) const {
    return {test::awkward<float>{test::spread::with_nans, 1}(i), test::drawn<int>{999, -500}(i),
            test::drawn<short>{7, -3, 1, 2}(i), test::drawn<short>{5, 0, 1, 3}(i),
            static_cast<long long>(i)};
  }
};

struct layer_and_cell {
  __host__ __device__ auto operator()(const particle& p) const {
    return cuda::std::tie(p.layer, p.cell);
  }
};

/// Its result is neither a number nor a tuple.
struct guarded_kind {
  __host__ __device__ guarded operator()(const particle& p) const { return guarded::of(p.kind); }
};

struct make_anchored {
  __host__ __device__ anchored operator()(std::size_t i) const {
    return anchored(test::drawn<int>{5000}(i));
  }
};

std::vector<std::ptrdiff_t> counts() {
  std::vector<std::ptrdiff_t> all = test::sorted_counts();
  for (const std::size_t each : test::counts_around<char>(
           {test::threshold::merged_value_bytes / sizeof(cuda::std::tuple<anchored, int>)}))
    all.push_back(static_cast<std::ptrdiff_t>(each));
  return all;
}

template <class T, class Make>
gc::device_vector<T> tabulated(std::ptrdiff_t count, const Make& make) {
  gc::device_vector<T> result(static_cast<std::size_t>(count));
  thrust::tabulate(result.begin(), result.end(), make);
  return result;
}

}  // namespace

TEST_CASE("a sort by a key is Thrust's sort under that comparison" *
          doctest::test_suite("Thrust copies padding")) {
  for (const std::ptrdiff_t n : counts()) {
    CAPTURE(n);
    auto v = tabulated<particle>(n, make_particle{});
    auto numbers = test::draw<int>(n, {0});
    auto objects = tabulated<anchored>(n, make_anchored{});
    // Each sort is stable, so the last result depends on them all.
    test::compare_sorts(
        [&](auto first, auto... policy) {
          const auto last = first(v) + n;
          thrust::stable_sort(policy..., first(v), last, gc::by(&particle::mass));
          thrust::stable_sort_by_key(policy..., first(v), last, first(numbers),
                                     gc::by(layer_and_cell{}, cuda::std::greater<>()));
          thrust::stable_sort(policy..., first(v), last, gc::by(guarded_kind{}));
          thrust::stable_sort(policy..., first(objects), first(objects) + n,
                              gc::by(&anchored::value));
        },
        v, numbers, objects);
  }
}

TEST_CASE("wide values follow keys that are merged, by their own copy operations" *
          doctest::test_suite("Thrust copies padding")) {
  for (const std::ptrdiff_t n : counts()) {
    CAPTURE(n);
    auto keys = tabulated<guarded>(n, test::awkward<guarded>{test::spread::with_nans, 4});
    auto objects = tabulated<anchored>(n, make_anchored{});
    auto numbers = test::draw<int>(n, {0});
    const std::vector<guarded> unsorted = test::values(keys);
    const std::vector<int> old_numbers = test::values(numbers);
    std::vector<std::size_t> order(unsorted.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return unsorted[a] < unsorted[b]; });
    test::take_stray_uses();
    test::by_library([&](auto first, auto... policy) {
      thrust::stable_sort_by_key(policy..., first(keys), first(keys) + n,
                                 thrust::make_zip_iterator(first(objects), first(numbers)));
    });
    CHECK(test::take_stray_uses() == 0);
    std::vector<int> moved_numbers;
    moved_numbers.reserve(order.size());
    for (const std::size_t from : order) moved_numbers.push_back(old_numbers[from]);
    CHECK((test::values(numbers) == moved_numbers));
    const gc::device_vector<std::size_t> places(order);
    gc::device_vector<anchored> expected(order.size());
    thrust::transform(places.begin(), places.end(), expected.begin(), make_anchored{});
    CHECK((objects == expected));
  }
}
