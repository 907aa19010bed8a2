// Sources that overlap their destinations behind zips and Thrust's adaptors.
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <algorithm>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

namespace {

struct add_both {
  GPUCONTAINERS_HOST_DEVICE int operator()(int a, int b) const { return a + b; }
};

struct doubled {
  GPUCONTAINERS_HOST_DEVICE int operator()(int value) const { return 2 * value; }
};

template <class It>
auto range_of(const It& first, std::size_t count) {
  return gc::iterator_range(first, count);
}

ints falling(std::size_t count) {
  ints result = test::iota(count);
  std::reverse(result.begin(), result.end());
  return result;
}

}  // namespace

TEST_CASE_TEMPLATE("an overlap that is certain throws, and changes nothing", V,
                   gc::device_vector<int>, gc::pinned_vector<int>) {
  V v(test::iota(100));
  const auto low = v.view().first(99);
  const auto high = v.view().last(99);
  const auto twice_low = range_of(thrust::make_transform_iterator(low.begin(), doubled{}), 99);
  CHECK_THROWS_AS(gc::transform(gc::zip(low, high), high, add_both{}), std::invalid_argument);
  CHECK_THROWS_AS(gc::copy(twice_low, high), std::invalid_argument);
  CHECK_THROWS_AS(gc::copy(gc::zip(low, low), gc::zip(low, high)), std::invalid_argument);
  if constexpr (V::space == gc::memory_space::device) {
    CHECK_THROWS_AS(gc::transform_into(gc::zip(low, high), high, add_both{}),
                    std::invalid_argument);
    CHECK_THROWS_AS(gc::inclusive_scan_into(twice_low, high), std::invalid_argument);
    CHECK_THROWS_AS(gc::sort_into(twice_low, high), std::invalid_argument);
  }
  CHECK(test::values(v) == test::iota(100));
}

TEST_CASE("the very same cells and disjoint parts work behind adaptors") {
  gc::device_vector<int> v{1, 2, 10, 20};
  const auto left = v.view().first(2);
  const auto right = v.view().last(2);
  CHECK(test::pool_peak_of([&] {
          gc::transform(gc::zip(left, right), right, add_both{});
          gc::copy(range_of(thrust::make_transform_iterator(left.begin(), doubled{}), 2), left);
        }) == 0);
  CHECK(test::values(v) == ints{2, 4, 11, 22});
  gc::copy(gc::zip(left, right), gc::zip(right, left));
  CHECK(test::values(v) == ints{11, 22, 2, 4});
}

TEST_CASE("a permutation of the destination goes through a temporary") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t count : {5U, 3000U, test::on_gpu ? 3'000'000U : 30'000U}) {
    CAPTURE(count);
    const ints rising = test::iota(count);
    const gc::device_vector<int> order(stream, falling(count));
    gc::device_vector<int> v(stream, count);
    const auto turned =
        range_of(thrust::make_permutation_iterator(v.begin(), order.begin()), count);
    const auto after = [&](const auto& call) {
      gc::copy(rising, v);
      const test::held_stream held(stream, true);
      call();
      return test::values(v);
    };
    ints twice = falling(count);
    for (int& each : twice) each *= 2;
    CHECK((after([&] { gc::copy(turned, v); }) == falling(count)));
    CHECK((after([&] { gc::copy(v, turned); }) == falling(count)));
    CHECK((after([&] { gc::transform(turned, v, doubled{}); }) == twice));
    CHECK((after([&] { gc::transform_into(turned, v, doubled{}); }) == twice));
    CHECK((after([&] { gc::transform(gc::zip(turned, v), v, add_both{}); }) ==
           ints(count, static_cast<int>(count) - 1)));
    CHECK((after([&] { gc::sort_into(turned, v); }) == rising));
    const auto doubling = thrust::make_transform_output_iterator(v.rbegin(), doubled{});
    CHECK((after([&] { gc::copy(v, range_of(doubling, count)); }) == twice));
  }
}

TEST_CASE("so does one that starts outside the destination, and one on the host") {
  const gc::device_vector<int> order(falling(1'000'000));
  gc::device_vector<int> v(test::iota(1'000'000));
  const auto turned = thrust::make_permutation_iterator(v.begin(), order.begin());
  gc::copy(range_of(turned, 999'999), v.view().last(999'999));
  ints expected = falling(1'000'000);
  std::rotate(expected.begin(), expected.end() - 1, expected.end());
  CHECK((test::values(v) == expected));

  ints on_host = test::iota(4);
  const ints places = falling(4);
  gc::copy(range_of(thrust::make_permutation_iterator(on_host.begin(), places.begin()), 4),
           on_host);
  CHECK(on_host == places);
}

TEST_CASE("a permutation of another container needs no temporary" * doctest::skip(!test::on_gpu)) {
  const gc::stream stream;
  for (const std::size_t count : {100U, 3'000'000U}) {
    const gc::device_vector<int> order(falling(count));
    const gc::device_vector<int> from(stream, test::iota(count));
    gc::device_vector<int> ordered(stream, count);
    gc::device_vector<int> blocking(count);
    const auto turned =
        range_of(thrust::make_permutation_iterator(from.begin(), order.begin()), count);
    CHECK(test::pool_peak_of([&] { gc::copy(turned, ordered), gc::copy(turned, blocking); }) == 0);
    CHECK((ordered == order && blocking == order));
  }
}

namespace {

struct uncopyable {
  uncopyable() = default;
  uncopyable(uncopyable&&) = default;
  uncopyable& operator=(uncopyable&&) = default;

  int value = 0;
};

struct successor {
  GPUCONTAINERS_HOST_DEVICE uncopyable operator()(const uncopyable& given) const {
    uncopyable next;
    next.value = given.value + 1;
    return next;
  }
};

}  // namespace

TEST_CASE("elements that cannot be copied aside are refused where they may overlap unseen") {
  gc::device_vector<uncopyable> v(100);
  gc::device_vector<uncopyable> other(100);
  const gc::device_vector<int> order = falling(100);
  const auto permuted = range_of(thrust::make_permutation_iterator(v.cbegin(), order.begin()), 100);
  CHECK_THROWS_AS(gc::transform(permuted, v, successor{}), std::invalid_argument);
  CHECK_NOTHROW(gc::transform(permuted, other, successor{}));
}
