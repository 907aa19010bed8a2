#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>

#include "support/test.hpp"

using test::ints;
using vector = gc::device_vector<int>;

namespace {

template <class It>
constexpr bool is_honest_device_iterator() {
  static_assert(!thrust::is_contiguous_iterator_v<It>);
  static_assert(
      std::is_same_v<typename thrust::iterator_system<It>::type, gc::detail::pooled_system>);
  static_assert(sizeof(typename It::difference_type) == 8);
  static_assert(cuda::std::random_access_iterator<It>);
  return std::is_trivially_copyable_v<It>;
}

struct as_digits {
  GPUCONTAINERS_HOST_DEVICE int operator()(gc::cell_position at) const {
    return static_cast<int>(100 * at.plane + 10 * at.row + at.col);
  }
};

/// Read by a kernel, and checked against the same iterator walked on the host.
template <class Range>
ints read(const Range& range) {
  const ints result = gc::to_device(range);
  CHECK(std::equal(range.begin(), range.end(), result.begin(), result.end()));
  return result;
}

}  // namespace

static_assert(is_honest_device_iterator<gc::pitched_iterator<int>>());
static_assert(is_honest_device_iterator<gc::strided_iterator<vector::iterator>>());
static_assert(is_honest_device_iterator<decltype(gc::tiled(std::declval<vector&>(), 1).begin())>());
static_assert(!thrust::is_contiguous_iterator_v<gc::strided_iterator<int*>>);

TEST_CASE("the divider is exact for any 63-bit index") {
  std::mt19937_64 engine(1);
  const auto any_size = [&] { return engine() >> (1 + engine() % 63); };
  for (int i = 0; i < 100'000; ++i) {
    const std::size_t divisor = any_size() + 1;
    const gc::detail::divider by(divisor);
    const std::size_t multiple = PTRDIFF_MAX / divisor * divisor;
    for (const std::size_t value : {any_size(), multiple, multiple - 1, std::size_t{PTRDIFF_MAX}}) {
      if (value <= PTRDIFF_MAX) REQUIRE(by.quotient(value) == value / divisor);
    }
    if (divisor > INT32_MAX) continue;
    const auto last = static_cast<std::uint32_t>(INT32_MAX / divisor * divisor);
    for (const std::uint32_t value : {last, last - 1, std::uint32_t{INT32_MAX}}) {
      REQUIRE(by.short_quotient(value) == value / divisor);
    }
  }
}

TEST_CASE("a cell's offset is exact on both sides of 2^31 cells and of 4 GiB") {
  std::mt19937_64 engine(2);
  const auto any_size = [&] { return engine() >> (48 + engine() % 16); };
  for (int i = 0; i < 100'000; ++i) {
    gc::detail::box shape{{any_size() + 1, any_size() + 1, any_size() + 1}, {0, 0, 1}};
    shape.stride[1] = shape.extent[2] + any_size();
    shape.stride[0] = shape.extent[1] * shape.stride[1] + any_size();
    const gc::detail::cell_offsets<3> offsets(shape);
    for (const std::size_t cell : {shape.size() - 1, std::size_t{engine() % shape.size()}}) {
      const std::size_t row = cell / shape.extent[2];
      const std::size_t expected = row / shape.extent[1] * shape.stride[0] +
                                   row % shape.extent[1] * shape.stride[1] + cell % shape.extent[2];
      REQUIRE(offsets.offset_of(cell) == expected);
      REQUIRE(offsets.offset_of_byte(cell) == expected);
    }
  }
}

TEST_CASE("strided, repeated and tiled ranges") {
  const vector v{0, 1, 2, 3, 4};
  CHECK(read(gc::strided(v, 2)) == ints{0, 2, 4});
  CHECK(read(gc::strided(v, -3)) == ints{4, 1});
  CHECK(read(gc::strided(v, 9)) == ints{0});
  CHECK(read(gc::repeated(v.view().first(2), 3)) == ints{0, 0, 0, 1, 1, 1});
  CHECK(read(gc::tiled(gc::strided(v, 4), 2)) == ints{0, 4, 0, 4});
  CHECK(gc::strided(vector(), -1).empty());
  CHECK(gc::tiled(vector(), 3).empty());
  CHECK(gc::repeated(v, 0).empty());
  CHECK(gc::repeated(v, std::size_t{1} << 40U)[std::size_t{3} << 40U] == 3);
  CHECK_THROWS_AS(gc::strided(v, 0), std::invalid_argument);
  CHECK_THROWS_AS(gc::tiled(v, SIZE_MAX / 2), std::length_error);
}

TEST_CASE("strided iterators work on the host, and from both ends of a range") {
  ints host{5, 0, 3, 0, 1};
  const auto odd_places = gc::strided(host, -2);
  std::sort(odd_places.begin(), odd_places.end(), std::greater<>());
  CHECK(host == ints{1, 0, 3, 0, 5});
  using strided = gc::strided_iterator<ints::iterator>;
  CHECK(std::accumulate(strided(host.begin(), 2), strided(host.end(), 2), 0) == 9);
}

TEST_CASE("Thrust's algorithms run on a block, a column and compositions of them") {
  gc::pitched_matrix<int> m{{9, 8, 7}, {6, 5, 4}, {3, 2, 1}};
  const auto block = m.block(1, 1, 2, 2);
  thrust::sort(block.begin(), block.end());
  CHECK(m == gc::pitched_matrix<int>{{9, 8, 7}, {6, 1, 2}, {3, 4, 5}});

  const auto zipped =
      thrust::make_zip_iterator(m.col(0).begin(), gc::strided(m.row(0), -1).begin());
  const auto picked = thrust::make_permutation_iterator(m.begin(), m.row(2).begin());
  const auto negated = thrust::make_transform_iterator(picked, cuda::std::negate<int>());
  CHECK(thrust::reduce(negated, negated + 3) == -9);
  CHECK((gc::device_vector<cuda::std::tuple<int, int>>(zipped, zipped + 3)[2] ==
         cuda::std::tuple<int, int>(3, 9)));
  gc::fill(gc::strided(m.row(1), 2), 0);
  CHECK(gc::to_host(m.row(1)) == ints{0, 1, 0});
}

TEST_CASE("coordinates, row keys and row offsets") {
  gc::pitched_volume<int> v(2, 2, 3);
  gc::transform(gc::coordinates(v), v, as_digits{});
  CHECK(v.plane(1) == gc::pitched_matrix<int>{{100, 101, 102}, {110, 111, 112}});

  const auto keys = gc::row_keys(v);
  vector sums(4);
  thrust::reduce_by_key(keys.begin(), keys.end(), v.begin(), thrust::make_discard_iterator(),
                        sums.begin());
  CHECK(test::values(sums) == ints{3, 33, 303, 333});
  CHECK(gc::to_host(gc::row_offsets(v.plane(0))) == std::vector<std::int64_t>{0, 3, 6});
}
