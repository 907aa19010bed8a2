// Served calls past 2^32 elements.
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "thrust_calls/support.hpp"

TEST_CASE("served calls over more than 2^32 elements" * doctest::test_suite("whole GPU")) {
  using byte = signed char;
  constexpr std::ptrdiff_t n = (std::ptrdiff_t{1} << 32U) + 100;
  gc::device_vector<byte> v(n, gc::no_init);
  const auto first = v.begin();
  thrust::fill(first, v.end(), -1);
  v[n - 9] = -5;
  v[n - 7] = 3;
  thrust::transform(first, v.end(), first, cuda::std::negate<byte>());
  CHECK(thrust::reduce(first, v.end(), 0LL) == n);
  CHECK(thrust::count(first, v.end(), 1) == n - 2);
  CHECK(thrust::find(first, v.end(), 5) - first == n - 9);
  CHECK(thrust::find(first, v.end(), 6) - first == n);
  const auto both = thrust::minmax_element(first, v.end());
  CHECK(both.first - first == n - 7);
  CHECK(both.second - first == n - 9);

  gc::device_vector<byte> keys(5);
  gc::device_vector<byte> sums(5);
  CHECK(thrust::reduce_by_key(first, v.end(), first, keys.begin(), sums.begin()).first ==
        keys.end());
  CHECK(keys == test::ints{1, 5, 1, -3, 1});
  CHECK(sums == test::ints{91, 5, 1, -3, 6});

  gc::device_vector<byte> copy = v;
  CHECK(thrust::equal(first, v.end(), copy.begin()));
  CHECK(thrust::remove(copy.begin(), copy.end(), 5) - copy.begin() == n - 1);
  CHECK(thrust::unique_copy(first, v.end(), keys.begin(), cuda::std::equal_to<int>()) ==
        keys.end());
  CHECK(thrust::unique(copy.begin(), copy.end() - 1) - copy.begin() == 3);
  thrust::sort(first, v.end());
  CHECK((v.front() == -3 && v[n - 2] == 1 && v.back() == 5));
}
