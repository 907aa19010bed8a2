#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/equal.h>
#include <thrust/find.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "thrust_calls/support.hpp"

using test::draw;
using test::unserved;

namespace {

struct counts_its_calls {
  unsigned* calls;

  __device__ bool operator()(int value) const {
    atomicAdd(calls, 1U);
    return value != 0;
  }
};

struct host_only {
  int value;

  bool operator==(const host_only& other) const { return value == other.value; }
};

template <class Compare>
std::size_t bytes_moved_by(const Compare& compare) {
  const gc::activity before = gc::thread_activity();
  CHECK(compare());
  return (gc::thread_activity() - before).transferred_bytes;
}

}  // namespace

TEST_CASE("a search gives Thrust's answer, wherever the first hit is" *
          doctest::test_suite("Thrust copies padding")) {
  std::mt19937 engine(4);
  for (const std::ptrdiff_t n : test::served_counts(4)) {
    gc::device_vector<int> rising(static_cast<std::size_t>(n));
    thrust::sequence(rising.begin(), rising.end(), -static_cast<int>(n));
    const auto anywhere = static_cast<std::ptrdiff_t>(engine() % static_cast<std::size_t>(n + 1));
    for (const std::ptrdiff_t place : {std::ptrdiff_t{0}, anywhere, n - (n != 0 ? 1 : 0), n}) {
      CAPTURE(n);
      CAPTURE(place);
      gc::device_vector<int> v = rising;
      thrust::sequence(v.begin() + place, v.end(), 9, -1);
      const auto theirs = unserved(v);
      const auto hit = thrust::find_if(theirs, theirs + n, test::is_above{0}) - theirs;
      REQUIRE(hit == place);
      const bool is_sorted = thrust::is_sorted(theirs, theirs + n);
      const auto differs = thrust::mismatch(theirs, theirs + n, unserved(rising)).first - theirs;
      test::in_every_spelling([&](auto... policy) {
        const auto first = v.begin();
        const test::is_above positive{0};
        CHECK(thrust::find_if(policy..., first, v.end(), positive) - first == hit);
        CHECK(thrust::find(policy..., first, v.end(), 9) - first == hit);
        CHECK(thrust::any_of(policy..., first, v.end(), positive) == (hit != n));
        CHECK(thrust::none_of(policy..., first, v.end(), positive) == (hit == n));
        CHECK(thrust::all_of(policy..., first, v.end(), positive) == (hit == 0 && n <= 9));
        CHECK(thrust::is_sorted(policy..., first, v.end()) == is_sorted);
        CHECK(thrust::equal(policy..., first, v.end(), rising.begin()) == (differs == n));
        const auto ends = thrust::mismatch(policy..., first, v.end(), rising.begin());
        CHECK(ends.first - first == differs);
        CHECK(ends.second - rising.begin() == differs);
      });
    }
  }
}

TEST_CASE("searches are served under adaptors and over other types" *
          doctest::test_suite("Thrust copies padding")) {
  auto v = draw<short>(100'000, {30'000});
  const auto wanted = static_cast<short>(v[70'000]);
  const auto last_hit = [&](auto first) {
    const auto back = thrust::make_reverse_iterator(first + 100'000);
    const auto same = thrust::make_permutation_iterator(back, thrust::counting_iterator<int>(0));
    return thrust::find(same, same + 100'000, wanted) - same;
  };
  CHECK(test::library_waits_in([&] { CHECK(last_hit(v.begin()) == last_hit(unserved(v))); }) == 1);
  CHECK(test::library_waits_in([&] { return thrust::is_sorted(v.begin(), v.end()); }) == 1);
  const test::is_above never{30'000};
  CHECK(test::library_waits_in([&] { return thrust::any_of(v.begin(), v.end(), never); }) == 1);
  CHECK(thrust::find_if_not(v.begin(), v.end(), never) == v.begin());
}

TEST_CASE("a search stops early") {
  gc::device_vector<int> v(std::size_t{1} << 26U);
  gc::device_vector<unsigned> calls(1);
  v[100] = 1;
  CHECK(thrust::any_of(v.begin(), v.end(), counts_its_calls{calls.data().get()}));
  CHECK(calls[0] < v.size() / 4);
}

TEST_CASE("tuples, pairs, complex numbers and classes that opt in compare on the device") {
  using triple = cuda::std::tuple<int, float, cuda::std::pair<char, double>>;
  gc::device_vector<triple> a(10'000, triple(1, 2.F, {'c', 4.0}));
  gc::device_vector<triple> b = a;
  CHECK(bytes_moved_by([&] { return a == b; }) == 0);
  b[9'000] = triple(1, 2.F, {'c', 5.0});
  CHECK(bytes_moved_by([&] { return a < b; }) == 2 * sizeof(triple));
  CHECK(erase(b, triple(a[0])) == 9'999);

  const gc::device_vector<thrust::complex<float>> zeros(10'000, {0.F, 0.F});
  const gc::device_vector<thrust::complex<float>> negative_zeros(10'000, {-0.F, 0.F});
  CHECK(bytes_moved_by([&] { return zeros == negative_zeros; }) == 0);

  const gc::device_vector<test::opted_in> mine(10'000);
  CHECK(bytes_moved_by([&] { return mine == mine; }) == 0);
  const gc::device_vector<host_only> others(10'000);
  CHECK(bytes_moved_by([&] { return others == others; }) != 0);
}

TEST_CASE("among sorted floats that start or end in NaNs, a bound is Thrust's") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::size_t needle_count = test::threshold::narrowed_needles;
  for (const std::ptrdiff_t n : {1, 2, 33, 1000, 1'000'000}) {
    for (const auto& percent : {std::pair(0, 5), std::pair(5, 0), std::pair(30, 40)}) {
      const int leading = percent.first;
      const int trailing = percent.second;
      CAPTURE(n);
      CAPTURE(leading);
      gc::device_vector<float> v(static_cast<std::size_t>(n));
      thrust::sequence(v.begin(), v.end());
      thrust::fill_n(v.begin(), n * leading / 100, nan);
      thrust::fill(v.end() - (n * trailing + 99) / 100, v.end(), nan);
      const auto theirs = test::unserved(v);
      for (const float needle : {-1.F, 1.F, float(n) * 0.5F, float(n) * 0.94F, float(n), nan}) {
        CAPTURE(needle);
        const auto ours = thrust::equal_range(v.begin(), v.end(), needle);
        CHECK(ours.first - v.begin() == thrust::lower_bound(theirs, theirs + n, needle) - theirs);
        CHECK(ours.second - v.begin() == thrust::upper_bound(theirs, theirs + n, needle) - theirs);
      }
      gc::device_vector<float> needles(needle_count);
      thrust::sequence(needles.begin(), needles.end(), 0.F, float(n) / float(needle_count));
      gc::device_vector<int> found(needle_count);
      gc::device_vector<int> expected(needle_count);
      thrust::upper_bound(v.begin(), v.end(), needles.begin(), needles.end(), found.begin());
      thrust::upper_bound(theirs, theirs + n, test::unserved(needles),
                          test::unserved(needles) + std::ptrdiff_t(needle_count),
                          test::unserved(expected));
      CHECK((found == expected));
    }
  }
}
