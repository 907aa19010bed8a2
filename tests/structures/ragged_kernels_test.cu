#include <gpucontainers/detail/structures/ragged/long_rows.hpp>

#include <algorithm>
#include <cstdint>

#include "results/support.hpp"
#include "support/floats.hpp"

using test::ints;

namespace {

/// Even and skewed rows, around each length at which a reduction or a sort changes its way.
std::vector<ints> row_lengths() {
  namespace threshold = test::threshold;
  std::vector<ints> all{{}, {0}, ints(3000, 0)};
  for (const std::size_t each :
       test::counts_around<char>({2, threshold::thread_row_values, threshold::least_ragged_tile,
                                  33 * threshold::least_ragged_tile})) {
    const auto length = static_cast<int>(each);
    all.insert(all.end(), {{length}, {0, length, 0, 0, length, 1}, ints(20'000 / each, length)});
  }
  for (const std::size_t each : test::counts_around<char>({threshold::block_sorted_row})) {
    all.push_back({3, static_cast<int>(each), 0, 700});
    all.emplace_back(threshold::surveyed_row_group, 1).push_back(static_cast<int>(each));
  }
  std::mt19937 engine(8);
  const bool is_quick = test::on_gpu && !test::is_under_a_checker();
  const std::size_t most_items = threshold::least_ragged_tile * threshold::most_ragged_tiles;
  for (const std::size_t longest : {std::size_t{5000}, is_quick ? most_items / 4 : 20'000}) {
    ints skewed;
    for (std::size_t rank = 1; rank < longest; ++rank) {
      skewed.push_back(static_cast<int>(longest / rank) - 1);
    }
    std::shuffle(skewed.begin(), skewed.end(), engine);
    all.push_back(skewed);
  }
  return all;
}

template <class Offset>
gc::ragged_vector<int, Offset> random_rows(gc::stream_ref stream, const ints& lengths) {
  const auto count = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
  return gc::ragged_vector<int, Offset>::from_lengths(stream, lengths,
                                                      test::random_ints(count, 1 << 30, 9));
}

struct by_last_digit {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

struct last_of_row {
  gc::ragged_view<const int> rows;

  GPUCONTAINERS_HOST_DEVICE int operator()(std::size_t row) const {
    return rows[row].empty() ? -1 : static_cast<int>(rows[row].back());
  }
};

}  // namespace

TEST_CASE_TEMPLATE("ragged totals agree with the host's", Offset, int, std::int64_t) {
  const gc::stream stream(gc::non_blocking);
  for (const ints& lengths : row_lengths()) {
    const auto rows = random_rows<Offset>(stream, lengths);
    CAPTURE(rows.rows());
    CAPTURE(rows.values().size());
    std::vector<long long> sums;
    std::vector<long long> highs;
    for (const ints& row : std::vector<ints>(rows)) {
      sums.push_back(std::accumulate(row.begin(), row.end(), 5LL));
      highs.push_back(std::accumulate(row.begin(), row.end(), -3, test::larger{}));
    }
    gc::device_vector<long long> totals(lengths.size(), 1);
    gc::reduce_rows(rows, totals, 5);
    CHECK((totals == sums));
    gc::reduce_rows(stream, rows.view(), totals, -3, test::larger{});
    CHECK((totals == highs));
  }
}

TEST_CASE_TEMPLATE("rows of numbers of any size are reduced and sorted", T, std::int8_t,
                   std::int16_t, double) {
  const gc::stream stream(gc::non_blocking);
  ints lengths = test::iota(40);
  lengths.insert(lengths.end(), {70'000, 5});
  if (test::on_gpu && !test::is_under_a_checker()) {
    // Only the last is sorted apart.
    lengths.insert(lengths.end(), 20, 66'000);
    lengths.push_back(2'000'000);
  }
  const auto count = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
  auto rows = gc::ragged_vector<T>::from_lengths(stream, lengths, test::random_ints(count, 99, 4));
  std::vector<std::vector<T>> model = rows;
  std::vector<double> sums;
  for (std::vector<T>& row : model) {
    sums.push_back(std::accumulate(row.begin(), row.end(), 0.0));
    std::sort(row.begin(), row.end());
  }
  gc::device_vector<double> totals(stream, lengths.size());
  gc::reduce_rows(rows, totals);
  CHECK(totals == sums);
  gc::sort_rows(rows);
  CHECK((std::vector<std::vector<T>>(rows) == model));
}

TEST_CASE("sorted rows agree with the host's") {
  const gc::stream stream(gc::non_blocking);
  for (const ints& lengths : row_lengths()) {
    auto rows = random_rows<int>(stream, lengths);
    CAPTURE(rows.rows());
    CAPTURE(rows.values().size());
    std::vector<ints> model = rows;
    const auto agrees_under = [&](const auto& compare) {
      gc::sort_rows(rows, compare);
      for (ints& row : model) std::stable_sort(row.begin(), row.end(), compare);
      return std::vector<ints>(rows) == model;
    };
    CHECK(agrees_under(cuda::std::greater<int>()));
    CHECK(agrees_under(by_last_digit{}));
    CHECK(agrees_under(cuda::std::less<int>()));
  }
}

TEST_CASE_TEMPLATE("sorted rows keep all their values, with NaNs at the ends", T, float, double) {
  const gc::stream stream(gc::non_blocking);
  ints lengths = test::iota(300);
  lengths.insert(lengths.end(), {70'000, 5000});
  const auto count = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
  for (const bool has_nans : {true, false}) {
    const std::vector<T> values = test::awkward_floats<T>(count, 3, has_nans);
    auto rows = gc::ragged_vector<T>::from_lengths(stream, lengths, values);
    const std::vector<std::vector<T>> given = rows;
    const auto is_sorted_under = [&](const auto& precedes) {
      const auto by_bits = [](T a, T b) {
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): NaNs and zeros count by their bits
        return std::memcmp(&a, &b, sizeof a) < 0;
      };  // NOLINT(*-memory-comparison)
      std::vector<std::vector<T>> sorted = rows;
      return std::equal(sorted.begin(), sorted.end(), given.begin(),
                        [&](std::vector<T> row, std::vector<T> before) {
                          const bool is_in_order = std::is_sorted(row.begin(), row.end(), precedes);
                          std::sort(row.begin(), row.end(), by_bits);
                          std::sort(before.begin(), before.end(), by_bits);
                          return is_in_order && test::have_same_bits(row, before);
                        });
    };
    gc::sort_rows(rows);
    CHECK(is_sorted_under(test::sorts_before<T>));
    gc::copy(values, rows.values());
    gc::capture(stream, [&] { gc::sort_rows(rows, cuda::std::greater<>()); }).launch();
    CHECK(is_sorted_under([](T a, T b) { return test::sorts_before(b, a); }));
  }
}

TEST_CASE("only rows that would hold the others up are sorted apart, and equal ones together") {
  const auto kept = [](const std::vector<std::size_t>& lengths, std::size_t count) {
    std::vector<gc::detail::row_extent> rows(lengths.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {i, lengths[i]};
    gc::detail::keep_long_rows(rows, count);
    std::vector<std::size_t> places(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) places[i] = rows[i].first;
    return places;
  };
  CHECK(kept({70'000, 9'000'000, 9'000'000}, 60'000'000) == std::vector<std::size_t>{1, 2});
  CHECK(kept(std::vector<std::size_t>(900, 70'000), 63'000'000).empty());
}

TEST_CASE("ragged rows are read in kernels, and their totals may go into their own values") {
  gc::ragged_vector<int> rows{{3, 1, 2}, {}, {5, 4}};
  gc::sort_rows(rows);
  gc::device_vector<int> out(3);
  gc::transform(gc::indices(3), out, last_of_row{rows});
  CHECK(out == ints{3, -1, 5});
  auto own = rows.values().last(3);
  gc::reduce_rows(rows, own);
  CHECK(gc::to_host(rows.values()) == ints{1, 2, 6, 0, 9});
  out.pop_back();
  CHECK_THROWS_AS(gc::reduce_rows(rows, out), std::invalid_argument);
}

TEST_CASE("ragged calls follow the rows' stream") {
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::ragged_vector<int> rows(stream, {{1, 2}, {3}});
  gc::device_vector<int> totals(other, 2);
  gc::reduce_rows(rows, totals);  // Loading a kernel may wait.
  test::fill_late(stream, rows.values().data().get(), 1, 7);
  gc::reduce_rows(rows, totals);
  CHECK(test::is_still_held(stream));
  CHECK(totals == ints{9, 3});
  test::fill_late(stream, rows.values().data().get(), 1, 8);
  gc::sort_rows(rows);
  CHECK(gc::to_host(rows.values()) == ints{2, 8, 3});
}
