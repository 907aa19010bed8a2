// Both sides of the sizes at which a served call changes its way, where no other file has them.
#include <thrust/binary_search.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <algorithm>

#include "thrust_calls/support.hpp"

namespace {

namespace threshold = test::threshold;

template <std::size_t Bytes>
struct words {
  static constexpr std::size_t last = Bytes / sizeof(int) - 1;

  int at[last + 1];

  __host__ __device__ words operator+(words other) const {
    other.at[0] += at[0];
    other.at[last] += at[last];
    return other;
  }
};

struct plus_one {
  __host__ __device__ char operator()(char value) const { return static_cast<char>(value + 1); }
};

/// Sorts the keys with their places, behind a held stream.
template <class Value>
void check_sort_by_key(const test::ints& keys) {
  test::ints order = test::iota(keys.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return keys[std::size_t(a)] < keys[std::size_t(b)]; });
  std::vector<Value> places(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) places[i].at[Value::last] = int(i);
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> k(stream, keys);
  gc::device_vector<Value> v(stream, places);
  const test::held_stream held(stream, true);
  thrust::sort_by_key(k.policy(), k.begin(), k.end(), v.begin());
  places = test::values(v);
  CHECK(std::equal(order.begin(), order.end(), places.begin(),
                   [](int place, const Value& value) { return value.at[Value::last] == place; }));
}

}  // namespace

TEST_CASE_TEMPLATE("the largest total that is served", T, words<threshold::reduced_value_bytes>,
                   words<threshold::reduced_value_bytes + 4>) {
  T one{};
  one.at[0] = one.at[T::last] = 1;
  const gc::device_vector<T> v(10'000, one);
  const T total = thrust::reduce(v.begin(), v.end(), T{});
  CHECK(total.at[0] == 10'000);
  CHECK(total.at[T::last] == 10'000);
}

TEST_CASE("a transform in packs writes its own elements, from any start") {
  constexpr auto pack = std::ptrdiff_t(threshold::transform_pack_bytes);
  constexpr std::ptrdiff_t count = 2 * pack * std::ptrdiff_t(threshold::filling_threads);
  for (std::ptrdiff_t start = 0; start <= pack; ++start) {
    gc::device_vector<char> v(std::size_t{count + 2 * pack}, char{1});
    thrust::transform(v.begin() + start, v.begin() + count + start / 2, v.begin() + start,
                      plus_one{});
    std::vector<char> expected(v.size(), 1);
    std::fill(expected.begin() + start, expected.begin() + count + start / 2, 2);
    CHECK((test::values(v) == expected));
  }
}

TEST_CASE("the longest part that a block of needles reads whole") {
  constexpr std::size_t tile =
      std::size_t{gc::detail::needles_per_thread} * gc::detail::threads_per_block;
  for (const std::size_t reach : test::counts_around<int>({threshold::streamed_search_bytes})) {
    CAPTURE(reach);
    const gc::device_vector<int> v(test::iota(2 * reach));
    test::ints needles(threshold::narrowed_needles);
    for (std::size_t i = 0; i < needles.size(); ++i)
      needles[i] = int(5 + i % tile * reach / (tile - 1));
    const gc::device_vector<int> wanted(needles);
    gc::device_vector<int> found(needles.size());
    thrust::lower_bound(v.begin(), v.end(), wanted.begin(), wanted.end(), found.begin());
    CHECK((found == wanted));
  }
}

TEST_CASE_TEMPLATE("the widest value that a sort carries", Value,
                   words<threshold::carried_value_bytes / sizeof(int)>,
                   words<threshold::carried_value_bytes / sizeof(int) + 4>) {
  check_sort_by_key<Value>(test::random_ints(300'000, 1 << 30, 1));
}

TEST_CASE("the pairs that are counted in 32 bits") {
  for (const std::size_t count : test::counts_around<char>({threshold::short_offset_pairs}))
    check_sort_by_key<words<4>>(test::random_ints(count, 1 << 30, 2));
}

TEST_CASE("a key that differs just before or behind those that a sort looks at first") {
  const std::size_t count = threshold::surveyed_sort_bytes / sizeof(int) / sizeof(int) + 1;
  for (const std::size_t place : test::counts_around<char>({threshold::first_surveyed_keys})) {
    gc::device_vector<int> v = test::draw<int>(std::ptrdiff_t(count), {16});
    v[place] = -(1 << 30);
    thrust::sort(v.begin(), v.end());
    CHECK(v.front() == -(1 << 30));
    CHECK(thrust::is_sorted(v.begin(), v.end()));
  }
}

TEST_CASE("the longest unique that is served") {
  for (const std::size_t count : test::counts_around<char>({threshold::unique_elements})) {
    gc::device_vector<int> v = test::draw<int>(std::ptrdiff_t(count), {3});
    test::ints expected = test::values(v);
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    v.erase(thrust::unique(v.begin(), v.end()), v.end());
    CHECK((test::values(v) == expected));
  }
}
