// A range that reads the vector that it is inserted into or assigned to, behind any adaptor.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include "support/aliasing.hpp"

using vector = gc::device_vector<int>;

namespace {

struct plus_ten {
  GPUCONTAINERS_HOST_DEVICE int operator()(int value) const { return value + 10; }
};

struct look_up {
  const int* table;

  GPUCONTAINERS_HOST_DEVICE int operator()(int index) const { return table[5 - index]; }
};

struct add_both {
  template <class Pair>
  GPUCONTAINERS_HOST_DEVICE int operator()(const Pair& both) const {
    return thrust::get<0>(both) + thrust::get<1>(both);
  }
};

template <class It>
auto five(const It& first) {
  return gc::iterator_range(first, 5);
}

}  // namespace

TEST_CASE("Thrust's adaptors and ours may read the vector itself") {
  using test::survives_aliasing;
  const thrust::counting_iterator<int> numbers(0);
  CHECK(survives_aliasing<vector>([](vector& v) { return five(v.rbegin()); }));
  CHECK(survives_aliasing<vector>([](vector& v) { return gc::strided(v, -2); }));
  CHECK(survives_aliasing<vector>([](vector& v) { return gc::repeated(v, 2); }));
  CHECK(survives_aliasing<vector>(
      [](vector& v) { return five(thrust::make_transform_iterator(v.rbegin(), plus_ten{})); }));
  CHECK(survives_aliasing<vector>([&](vector& v) {
    return five(thrust::make_transform_iterator(numbers, look_up{v.data().get()}));
  }));
  CHECK(survives_aliasing<vector>(
      [&](vector& v) { return five(thrust::make_permutation_iterator(v.rbegin(), numbers)); }));
  CHECK(survives_aliasing<vector>([&](vector& v) {
    return five(thrust::make_transform_iterator(thrust::make_zip_iterator(numbers, v.rbegin()),
                                                add_both{}));
  }));
}

TEST_CASE("a range that plainly reads other memory needs no second block") {
  vector v(1000);
  const vector other(1000);
  const auto peak_of = [&](const auto& first) {
    return test::pool_peak_of([&] { v.assign(first, first + 1000); });
  };
  CHECK(peak_of(thrust::counting_iterator<int>(0)) == 0);
  CHECK(peak_of(thrust::make_transform_iterator(other.rbegin(), plus_ten{})) == 0);
}
