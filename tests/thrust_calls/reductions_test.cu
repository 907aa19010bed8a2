#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>

#include <future>

#include "thrust_calls/support.hpp"

using test::draw;
using test::unserved;

namespace {

/// Has no identity in its zero, and is not a number.
struct bounds {
  int low;
  long long high;
};

struct as_bounds {
  __host__ __device__ bounds operator()(int value) const { return {value, value}; }
};

struct widen_bounds {
  __host__ __device__ bounds operator()(const bounds& a, const bounds& b) const {
    return {a.low < b.low ? a.low : b.low, a.high < b.high ? b.high : a.high};
  }
};

struct by_last_digit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

struct difference_of_pair {
  template <class Pair>
  __host__ __device__ int operator()(const Pair& both) const {
    return cuda::std::get<0>(both) - cuda::std::get<1>(both);
  }
};

struct take_one {
  __device__ int operator()(const int& element) const { return const_cast<int&>(element)--; }
};

struct move_across {
  template <class Pair>
  __device__ int operator()(Pair both) const {
    return cuda::std::get<1>(both) = cuda::std::get<0>(both);
  }
};

long long sum_of_squares_by_lambdas(const gc::device_vector<int>& v) {
  return thrust::transform_reduce(
      v.begin(), v.end(), [] __device__(int x) { return 1LL * x * x; }, 0LL,
      [] __device__(long long a, long long b) { return a + b; });
}

}  // namespace

TEST_CASE("sums and counts are Thrust's") {
  for (const std::ptrdiff_t n : test::served_counts(1)) {
    CAPTURE(n);
    auto a = draw<int>(n, {100, -40});
    auto b = draw<int>(n, {7, 0, 1, 1});
    const auto theirs = unserved(a);
    const int sum = thrust::reduce(theirs, theirs + n);
    const long long dot = thrust::inner_product(theirs, theirs + n, unserved(b), 5LL);
    const auto above = thrust::count_if(theirs, theirs + n, test::is_above{20});
    const auto above_19 = thrust::count_if(theirs, theirs + n, test::is_above{19});
    test::in_every_spelling([&](auto... policy) {
      CHECK(thrust::reduce(policy..., a.begin(), a.end()) == sum);
      CHECK(thrust::reduce(policy..., a.data(), a.data() + n, 3) == sum + 3);
      CHECK(thrust::inner_product(policy..., a.begin(), a.end(), b.begin(), 5LL) == dot);
      CHECK(thrust::count_if(policy..., a.begin(), a.end(), test::is_above{20}) == above);
      CHECK(thrust::count(policy..., a.begin(), a.end(), 20) == above_19 - above);
    });
    CHECK(sum_of_squares_by_lambdas(a) == thrust::inner_product(theirs, theirs + n, theirs, 0LL));

    const auto zipped = thrust::make_zip_iterator(a.rbegin(), b.begin());
    const auto differences = thrust::make_transform_iterator(zipped, difference_of_pair{});
    CHECK(thrust::reduce(differences, differences + n) ==
          sum - thrust::reduce(unserved(b), unserved(b) + n));
  }
}

TEST_CASE("an operator needs no identity, and sets the type of the running total") {
  for (const std::ptrdiff_t n : test::served_counts(2)) {
    CAPTURE(n);
    auto v = draw<int>(n, {1U << 30U, 1000});
    const auto widest = [&](auto first) {
      const bounds all = thrust::transform_reduce(first, first + n, as_bounds{}, bounds{INT_MAX, 5},
                                                  widen_bounds{});
      return std::pair(all.low, all.high);
    };
    CHECK(widest(v.begin()) == widest(unserved(v)));
  }
  gc::device_vector<float> halves(4000, 0.5F);
  const auto sum_from_int = [](auto first) {
    return thrust::reduce(first, first + 4000, 1, cuda::std::plus<>());
  };
  CHECK(sum_from_int(halves.begin()) == 2001);
  CHECK(sum_from_int(unserved(halves)) == 2001);
  CHECK(thrust::reduce(halves.begin(), halves.end(), 1) == 1);
}

TEST_CASE("transform_reduce calls its function once for each element") {
  for (const std::ptrdiff_t n : test::served_counts(9)) {
    gc::device_vector<int> v(static_cast<std::size_t>(n), 1);
    CHECK(thrust::transform_reduce(v.begin(), v.end(), take_one{}, 0, cuda::std::plus<int>()) == n);
    CHECK(thrust::count(v.begin(), v.end(), 0) == n);
  }
}

TEST_CASE("transform_reduce gives its function a zip's own elements, as Thrust's does") {
  gc::device_vector<int> from(100, 2);
  gc::device_vector<int> to(100);
  const auto both = thrust::make_zip_iterator(from.begin(), to.begin());
  CHECK(thrust::transform_reduce(both, both + 100, move_across{}, 0, cuda::std::plus<int>()) ==
        200);
  CHECK(to == from);
}

TEST_CASE("the extremes are the first of their equals, as Thrust's are" *
          doctest::test_suite("Thrust copies padding")) {
  for (const std::ptrdiff_t n : test::served_counts(3)) {
    CAPTURE(n);
    auto v = draw<int>(n, {50'000});
    const auto theirs = unserved(v);
    const auto both = thrust::minmax_element(theirs, theirs + n);
    const auto by_digit = thrust::max_element(theirs, theirs + n, by_last_digit{}) - theirs;
    test::in_every_spelling([&](auto... policy) {
      const auto first = v.begin();
      CHECK(thrust::min_element(policy..., first, v.end()) - first == both.first - theirs);
      CHECK(thrust::max_element(policy..., first, v.end()) - first == both.second - theirs);
      CHECK(thrust::max_element(policy..., first, v.end(), by_last_digit{}) - first == by_digit);
      const auto ours = thrust::minmax_element(policy..., first, v.end());
      CHECK(ours.first - first == both.first - theirs);
      CHECK(ours.second - first == both.second - theirs);
    });
  }
}

TEST_CASE("a floating-point sum is the same on every run and at every address") {
  for (const std::ptrdiff_t n : {5000, 3'000'001}) {
    auto v = draw<float>(n, {100'003});
    const float sum = thrust::reduce(v.begin(), v.end());
    CHECK(sum == doctest::Approx(thrust::reduce(unserved(v), unserved(v) + n)).epsilon(1e-5));
    for (std::ptrdiff_t shift = 1; shift < 20; ++shift) {
      v.insert(v.begin(), 0.F);
      CHECK(thrust::reduce(v.begin() + shift, v.end()) == sum);
    }
  }
}

TEST_CASE("a reduction follows its stream's work, and waits once and for nothing else") {
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  for (const int n : {1, 5000, 3'000'000}) {
    gc::device_vector<int> v(stream, static_cast<std::size_t>(n));
    const auto sum = [&] {
      return thrust::reduce(thrust::cuda::par.on(stream), v.begin(), v.end());
    };
    sum();
    const test::held_stream held(other);
    test::fill_late(stream, v.data().get(), v.size(), 2);
    CHECK(test::library_waits_in([&] { CHECK(sum() == 2 * n); }) == 1);
    CHECK(test::is_still_held(other));
  }
}

TEST_CASE("more threads than staging blocks each get their own answer" *
          doctest::test_suite("many threads launch")) {
  const gc::device_vector<int> v(300'000, 1);
  thrust::reduce(v.begin(), v.end());
  test::hold(gc::stream_ref());
  std::vector<std::future<bool>> answers;
  answers.reserve(48);
  for (int thread = 0; thread < 48; ++thread) {
    answers.push_back(std::async(std::launch::async, [&v, thread] {
      const gc::stream own;
      bool is_right = true;
      for (int round = 0; round < 20; ++round) {
        is_right = is_right &&
                   thrust::reduce(gc::par(own), v.begin() + thread, v.end()) == 300'000 - thread;
      }
      return is_right;
    }));
  }
  for (auto& each : answers) CHECK(each.get());
}

TEST_CASE("a result comes back when the staging ring has no room") {
  const gc::device_vector<int> v(300'000, 1);
  std::array<gc::detail::staging_lease, gc::detail::staging_block_count> all;
  for (auto& each : all) REQUIRE(each.try_take({}, 1));
  CHECK(thrust::reduce(v.begin(), v.end()) == 300'000);
  CHECK(v == v);
}
