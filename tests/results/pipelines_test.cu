// Transforms, scans and sorts of sizes that only the device knows.
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace pipelines {

/// What `test::bounded` leaves behind the size. No function may see it.
constexpr int beyond = 999;

struct halved {
  int* strays;

  GPUCONTAINERS_HOST_DEVICE int operator()(int value) const {
    if (value == beyond) *strays = 1;
    return value / 2;
  }
};

/// Associative and not commutative, and zero is no identity of it.
struct earlier {
  int* strays;

  GPUCONTAINERS_HOST_DEVICE int operator()(int a, int b) const {
    if (a == beyond || b == beyond || a == 0 || b == 0) *strays = 1;
    return a;
  }
};

struct by_tens {
  int* strays;

  GPUCONTAINERS_HOST_DEVICE bool operator()(int a, int b) const {
    if (a == beyond || b == beyond || a == 0 || b == 0) *strays = 1;
    return a / 10 < b / 10;
  }
};

struct difference {
  GPUCONTAINERS_HOST_DEVICE int operator()(int a, int b) const { return a - b; }
};

struct add_others {
  GPUCONTAINERS_HOST_DEVICE void operator()(int& to, int a, int b, int c) const { to += a + b + c; }
};

/// From 1 to 900.
ints numbers(std::size_t count, unsigned seed) {
  ints result = test::random_ints(count, 899, seed);
  for (int& each : result) ++each;
  return result;
}

/// Takes each step from one source into a destination of its own.
struct every_step {
  every_step(gc::stream_ref stream, std::size_t capacity)
      : strays(stream, 0), results(7, gc::bounded_vector<int>(stream, capacity)) {}

  template <class From>
  void run(const From& from) {
    int* const seen = strays.view().data().get();
    gc::transform_into(from, results[0], halved{seen});
    gc::inclusive_scan_into(from, results[1], earlier{seen});
    gc::exclusive_scan_into(from, results[2], 5);
    gc::sort_into(from, results[3], by_tens{seen});
    gc::sort_by_key_into(from, thrust::counting_iterator<int>(0), results[4], results[5]);
    gc::transform_into(from, test::constant_iterator<int>(3), results[6], difference{});
  }

  /// `needed` is what each must report, or zero.
  void check(const ints& values, std::size_t needed = 0) {
    int ignored = 0;
    std::vector<ints> expected(7, values);
    std::transform(values.begin(), values.end(), expected[0].begin(), halved{&ignored});
    std::partial_sum(values.begin(), values.end(), expected[1].begin(), earlier{&ignored});
    std::exclusive_scan(values.begin(), values.end(), expected[2].begin(), 5U);
    std::stable_sort(expected[3].begin(), expected[3].end(), by_tens{&ignored});
    std::sort(expected[4].begin(), expected[4].end());
    expected[5] = test::iota(values.size());
    std::stable_sort(expected[5].begin(), expected[5].end(),
                     [&](int a, int b) { return values.begin()[a] < values.begin()[b]; });
    for (int& each : expected[6]) each -= 3;
    for (const auto& each : results) CHECK(each.overflowed() == (needed != 0));
    for (std::size_t step = 0; step < results.size(); ++step) {
      CAPTURE(step);
      expected[step].resize(std::min(values.size(), results[step].capacity()));
      CHECK(test::needed_by([&] { return results[step].size(); }) == needed);
      results[step].reserve(0);
      CHECK((gc::to_host(results[step]) == expected[step]));
    }
    CHECK(strays.value() == 0);
  }

  gc::device_scalar<int> strays;
  std::vector<gc::bounded_vector<int>> results;
};

TEST_CASE("transforms, scans and sorts agree with the host's, and see nothing beyond the size") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(11)) {
    if (n > std::size_t{1} << 21U) continue;
    CAPTURE(n);
    const ints values = numbers(n, 1);
    const gc::bounded_vector<int> from = test::bounded(stream, values);
    for (const std::size_t capacity : {from.capacity(), n, n / 2}) {
      every_step steps(stream, capacity);
      steps.run(from);
      steps.check(values, capacity < n ? n : 0);
    }
  }
}

TEST_CASE("a captured pipeline follows the size at each launch, and passes an overflow on") {
  const gc::stream stream(gc::non_blocking);
  constexpr std::size_t capacity = 9000;
  gc::device_vector<int> input(stream, capacity + 1);
  gc::bounded_vector<int> kept(stream, capacity);
  gc::fill(kept.view().storage(), beyond);
  every_step steps(stream, capacity);
  gc::device_scalar<bool> keep_going(stream);
  const auto body = [&] {
    gc::copy_if_into(input, kept, test::is_even{});
    steps.run(kept);
    keep_going = false;
  };
  const gc::graph graphs[] = {gc::capture(stream, body),
                              gc::capture_while(stream, keep_going, body)};
  for (const gc::graph& each : graphs) {
    for (const std::size_t n :
         {std::size_t{0}, std::size_t{1}, capacity, capacity + 1, std::size_t{77}}) {
      CAPTURE(n);
      ints values = numbers(n, 2);
      for (int& value : values) value += value % 2;
      gc::fill(input, 1);
      gc::copy(values, input.view().first(n));
      keep_going = true;
      each.launch();
      values.resize(std::min(n, capacity));
      CHECK(kept.overflowed() == (n > capacity));
      steps.check(values, n > capacity ? n : 0);
    }
  }
}

TEST_CASE("a source may be its own destination, and nothing waits") {
  const gc::stream stream(gc::non_blocking);
  gc::bounded_vector<int> a(stream, 5000);
  gc::bounded_vector<int> b(stream, 5000);
  gc::bounded_vector<int> counts(stream, 5000);
  const auto work = [&] {
    gc::sort_by_key_into(a, b, a, b);
    gc::inclusive_scan_into(b, b);
    gc::transform_into(gc::zip(b, a), b, difference{});
    gc::for_each_element(gc::zip(b, a, a.view(), thrust::counting_iterator<int>(0)), add_others{});
    gc::fill(a, 4);
    gc::reduce_by_key_into(a, test::constant_iterator<int>(1), counts, b);
  };
  a.assign({3, 1, 2});
  b.assign({30, 10, 20, 40});
  work();  // Loading a kernel may wait.
  CHECK((gc::to_host(counts) == ints{4} && gc::to_host(b) == ints{3}));
  a.assign({3, 1, 2});
  b.assign({30, 10, 20, 40});
  {
    const test::held_stream held(stream);
    gc::sort_by_key_into(a, b, a, b);
    gc::inclusive_scan_into(b, b);
    gc::transform_into(gc::zip(b, a), b, difference{});
    gc::for_each_element(gc::zip(b, a, a.view(), thrust::counting_iterator<int>(0)), add_others{});
    gc::fill(a, 4);
    CHECK(test::is_still_held(stream));
  }
  CHECK((gc::to_host(a) == ints{4, 4, 4} && gc::to_host(b) == ints{11, 33, 65}));
  CHECK(gc::zip(a, gc::indices(9)).size() == 3);
}

TEST_CASE("any other destination has the source's length") {
  const gc::device_vector<int> from{3, 1, 2};
  gc::device_vector<int> to(3);
  gc::device_vector<int> longer(4);
  gc::exclusive_scan_into(from, to);
  CHECK(to == ints{0, 3, 4});
  gc::sort_into(ints{2, 9, 4}, gc::iterator_range(to.rbegin(), 3));
  CHECK(to == ints{9, 4, 2});
  CHECK_THROWS_AS(gc::exclusive_scan_into(from, longer), std::invalid_argument);
  CHECK_THROWS_AS(gc::exclusive_scan_into(longer.view().first(3), longer.view().last(3)),
                  std::invalid_argument);
  CHECK_THROWS_AS(gc::sort_by_key_into(from, from, to, to), std::invalid_argument);
}

TEST_CASE("transform takes the members of a zip or of columns one by one") {
  const auto columns = gc::soa_vector<int, int>::from_columns(ints{5, 7}, ints{1, 2});
  gc::device_vector<int> to(2);
  gc::transform(columns, to, difference{});
  CHECK(to == ints{4, 5});
  gc::transform(to, thrust::counting_iterator<int>(1), to, difference{});
  gc::transform_into(gc::zip(columns.column<0>(), to), to, difference{});
  CHECK(to == ints{2, 4});
  ints on_host{9, 8};
  gc::transform(gc::zip(on_host, test::constant_iterator<int>(1)), on_host, difference{});
  CHECK(on_host == ints{8, 7});
}

}  // namespace pipelines
