// Calls over structs and over classes with copy operations of their own.
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include <algorithm>
#include <climits>

#include "thrust_calls/support.hpp"

using test::ints;

namespace classes {

struct item {
  int place;
  float weight;
};

struct weight_of {
  __device__ auto operator()(const item& each) const { return each.weight; }
};

struct interval {
  explicit interval() = default;
  __host__ __device__ explicit interval(int only) : low(only), high(only) {}
  // NOLINTNEXTLINE(modernize-use-equals-default)
  __host__ __device__ interval(const interval& other) : low(other.low), high(other.high) {}
  interval& operator=(const interval&) = default;
  ~interval() = default;

  int low = INT_MAX;
  int high = INT_MIN;
};

struct hull {
  __host__ __device__ interval operator()(interval a, const interval& b) const {
    a.low = b.low < a.low ? b.low : a.low;
    a.high = b.high > a.high ? b.high : a.high;
    return a;
  }
};

struct to_interval {
  __host__ __device__ interval operator()(int value) const { return interval(value); }
};

/// It is not commutative, and a value that is not in the input is a fault.
struct last_unless_zero {
  __device__ int operator()(int earlier, int later) const {
    if (earlier % 1000 != 0 || later % 1000 != 0) __trap();
    return later != 0 ? later : earlier;
  }
};

struct element_of {
  const int* first;

  __host__ __device__ int operator()(int i) const { return first[i]; }
};

void sort_by_device_lambda(gc::device_vector<item>& v) {
  thrust::sort(v.begin(), v.end(), gc::by([] __device__(const item& each) { return each.weight; }));
}

void sort_by_lambda(gc::device_vector<item>& v) {
  thrust::sort(v.begin(), v.end(),
               gc::by([] __host__ __device__(const item& each) { return each.weight; }));
}

TEST_CASE("a sort by a key is stable, however the key is spelled") {
  for (const std::size_t count :
       test::counts_around<char>({1, test::threshold::sort_tile_keys, 300'000})) {
    CAPTURE(count);
    std::vector<item> given;
    for (const int each : test::random_ints(count, 200, 3))
      given.push_back({static_cast<int>(given.size()), static_cast<float>(each - 100)});
    std::vector<item> expected = given;
    std::stable_sort(expected.begin(), expected.end(), gc::by(&item::weight));
    const auto check = [&](const auto& sort) {
      gc::device_vector<item> v = given;
      sort(v);
      const std::vector<item> found = test::values(v);
      CHECK(std::equal(found.begin(), found.end(), expected.begin(),
                       gc::by(&item::place, cuda::std::equal_to<>())));
    };
    check(sort_by_device_lambda);
    check(sort_by_lambda);
    check([](auto& v) { thrust::sort(v.begin(), v.end(), gc::by(weight_of{})); });
  }
}

TEST_CASE("the library reduces a class with its own copy constructor") {
  for (const std::ptrdiff_t n : test::served_counts(8)) {
    CAPTURE(n);
    const gc::device_vector<int> v = test::draw<int>(n, {1 << 30, -1000});
    const auto reduce = [&] {
      return thrust::transform_reduce(v.begin(), v.end(), to_interval{}, interval(), hull{});
    };
    const ints values = test::values(v);
    const interval found = reduce();
    CHECK(found.low == (n != 0 ? *std::min_element(values.begin(), values.end()) : INT_MAX));
    CHECK(found.high == (n != 0 ? *std::max_element(values.begin(), values.end()) : INT_MIN));
    CHECK(test::library_waits_in(reduce) == 1);
  }
}

TEST_CASE("a class's default constructor may be explicit") {
  const gc::device_vector<int> keys{1, 1, 2};
  gc::device_vector<interval> v{interval(5), interval(2), interval(3)};
  CHECK(thrust::min_element(v.begin(), v.end(), gc::by(&interval::low)) == v.begin() + 1);
  thrust::reduce_by_key(keys.begin(), keys.end(), v.begin(), thrust::discard_iterator<>(),
                        v.begin(), cuda::std::equal_to<int>(), hull{});
  const std::vector<interval> hulls = gc::to_host(v);
  CHECK(ints{hulls[0].low, hulls[0].high, hulls[1].low} == ints{2, 5, 3});
}

TEST_CASE("a large keyed reduction may write over what its function object reads") {
  constexpr int count = test::threshold::spanned_bytes / 8;
  gc::device_vector<int> v(count, 1);
  const thrust::counting_iterator<int> places(0);
  const auto keys = thrust::make_transform_iterator(places, thrust::placeholders::_1 / 2);
  const auto ends = thrust::reduce_by_key(
      keys, keys + count, thrust::make_transform_iterator(places, element_of{v.data().get()}),
      thrust::discard_iterator<>(), v.begin());
  CHECK(thrust::count(v.begin(), ends.second, 2) == count / 2);
}

TEST_CASE("runs are reduced and thinned, in place too, with one wait, whatever their lengths") {
  unsigned turn = 0;
  std::vector<std::ptrdiff_t> counts = test::served_counts(9);
  constexpr auto spanned = static_cast<std::ptrdiff_t>(test::threshold::spanned_bytes / 8);
  counts.insert(counts.end(), {spanned - 1, spanned, spanned + 1, spanned + 777, 2 * spanned + 5});
  for (const std::ptrdiff_t n : counts) {
    if (n == 0) continue;
    CAPTURE(n);
    std::mt19937 engine(++turn);
    const unsigned longest = 1U << (turn % 5 * 5);
    ints keys;
    ints values;
    ints run_keys;
    ints firsts;
    ints totals;
    for (std::ptrdiff_t i = 0; i < n; ++i) {
      values.push_back(static_cast<int>(engine() % 3) * 1000);
      if (i == 0 || engine() % longest == 0) {
        run_keys.push_back(static_cast<int>(i));
        firsts.push_back(values.back());
        totals.push_back(0);
      }
      keys.push_back(run_keys.back());
      if (values.back() != 0) totals.back() = values.back();
    }
    const gc::device_vector<int> given_keys = keys;
    const gc::device_vector<int> given_values = values;
    const auto check = [&](const ints& expected, const auto& call) {
      gc::device_vector<int> k = given_keys;
      gc::device_vector<int> v = given_values;
      auto ends = thrust::make_pair(k.end(), v.end());
      CHECK(test::library_waits_in([&] { ends = call(k, v); }) == 1);
      k.erase(ends.first, k.end());
      v.erase(ends.second, v.end());
      CHECK((test::values(k) == run_keys && test::values(v) == expected));
    };
    for (const bool is_in_place : {false, true}) {
      check(totals, [&](auto& k, auto& v) {
        const auto first = is_in_place ? k.cbegin() : given_keys.begin();
        return thrust::reduce_by_key(first, first + n,
                                     is_in_place ? v.cbegin() : given_values.begin(), k.begin(),
                                     v.begin(), cuda::std::equal_to<int>(), last_unless_zero{});
      });
    }
    check(firsts,
          [](auto& k, auto& v) { return thrust::unique_by_key(k.begin(), k.end(), v.begin()); });
  }
}

}  // namespace classes
