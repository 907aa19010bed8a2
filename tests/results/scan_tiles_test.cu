// The scan's tiles meet in a tree. These sizes end on both sides of each of its levels.
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "results/support.hpp"

namespace scan_tiles {

/// x -> scale * x + shift. Composing them is associative, and any change of order shows.
template <std::size_t Words>
struct affine {
  std::uint32_t scale;
  std::uint32_t shifts[Words - 1];

  GPUCONTAINERS_HOST_DEVICE affine operator+(const affine& next) const {
    affine both{scale * next.scale, {}};
    for (std::size_t k = 0; k + 1 < Words; ++k)
      both.shifts[k] = shifts[k] * next.scale + next.shifts[k];
    return both;
  }
  bool operator==(const affine& other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }
};

template <class T>
std::vector<T> random_maps(std::size_t count) {
  std::minstd_rand engine(7);
  std::vector<T> maps(count);
  for (T& each : maps) {
    each.scale = static_cast<std::uint32_t>(engine()) | 1U;
    for (std::uint32_t& shift : each.shifts) shift = static_cast<std::uint32_t>(engine());
  }
  return maps;
}

std::vector<std::size_t> counts_for(std::size_t tile) {
  if (!test::on_gpu || test::is_under_a_checker()) return {tile + 1, 33 * tile + 1};
  return test::counts_around<char>({tile, 32 * tile, 33 * tile, 1024 * tile, 2081 * tile});
}

// A thread takes a run of the first type, and one element of the second.
TEST_CASE_TEMPLATE("a scan keeps the order of its elements across tiles", T, affine<2>,
                   affine<20>) {
  const gc::stream stream(gc::non_blocking);
  const std::vector<std::size_t> counts = counts_for(test::scan_tile<sizeof(T)>);
  const std::vector<T> maps = random_maps<T>(counts.back());
  std::vector<T> expected(maps.size());
  std::partial_sum(maps.begin(), maps.end(), expected.begin());
  gc::bounded_vector<T> totals(stream, maps.size());
  for (const std::size_t n : counts) {
    CAPTURE(n);
    totals.assign_range(gc::iterator_range(maps.begin(), n));
    gc::inclusive_scan_into(totals, totals);
    const std::vector<T> found = gc::to_host(totals);
    CHECK((found.size() == n && std::equal(found.begin(), found.end(), expected.begin())));
  }
}

TEST_CASE("runs of equal keys may span any number of tiles") {
  using map = affine<2>;
  const std::size_t count = counts_for(test::scan_tile<8 + sizeof(map)>).back();
  const std::vector<map> maps = random_maps<map>(count);
  std::vector<int> keys(count);
  std::vector<map> expected;
  std::minstd_rand engine(8);
  for (std::size_t first = 0; first < count;) {
    const std::size_t last =
        std::min(count, first + 1 + engine() % (std::size_t{1} << engine() % 18));
    expected.push_back(maps[first]);
    keys[first] = static_cast<int>(expected.size());
    while (++first < last) {
      keys[first] = keys[first - 1];
      expected.back() = expected.back() + maps[first];
    }
  }
  gc::bounded_vector<int> groups(count);
  gc::bounded_vector<map> totals(count);
  gc::reduce_by_key_into(keys, maps, groups, totals);
  CHECK((gc::to_host(totals) == expected));
  CHECK(groups.size() == expected.size());
}

TEST_CASE("a keyed reduction takes few elements of a large capacity") {
  const std::size_t capacity = test::on_gpu ? test::threshold::spanned_bytes / 8 : 200'000;
  gc::bounded_vector<int> keys(capacity);
  gc::bounded_vector<int> groups(capacity);
  gc::bounded_vector<int> lengths(capacity);
  for (const int count : {0, 1, 256, 257, 1024, 140'000}) {
    // Runs of 256 start just where the spans do.
    for (const int length : {1, 256, 1000}) {
      CAPTURE(count);
      CAPTURE(length);
      test::ints given = test::iota(static_cast<std::size_t>(count));
      for (int& each : given) each /= length;
      keys.assign_range(given);
      gc::reduce_by_key_into(keys, test::constant_iterator<int>(1), groups, lengths);
      test::ints expected(static_cast<std::size_t>(count / length), length);
      if (count % length != 0) expected.push_back(count % length);
      CHECK(
          (gc::to_host(lengths) == expected && gc::to_host(groups) == test::iota(expected.size())));
    }
  }
}

TEST_CASE("scans of floats that share the device give the same bits each time") {
  const test::ints numbers = test::random_ints(counts_for(test::scan_tile<16>).back(), 999, 9);
  const gc::device_vector<float> terms(numbers.begin(), numbers.end());
  const std::array<gc::stream, 4> streams;
  std::vector<gc::device_vector<float>> sums;
  sums.reserve(streams.size());
  for (const gc::stream& each : streams) sums.emplace_back(each, terms.size());
  for (int round = 0; round < 3; ++round) {
    for (auto& each : sums) gc::inclusive_scan_into(terms, each);
    for (const auto& each : sums) CHECK((each == sums[0]));
  }
  CHECK(float{sums[0].back()} ==
        doctest::Approx(std::accumulate(numbers.begin(), numbers.end(), 0.0)));
}

}  // namespace scan_tiles
