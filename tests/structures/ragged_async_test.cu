// Ragged rows that are rebuilt with no wait.
#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace ragged_async {

using rows = std::vector<ints>;

struct larger_first {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int a, int b) const { return a > b; }
};

TEST_CASE("rows are rebuilt from keys at each launch of a graph") {
  const gc::stream stream(gc::non_blocking);
  const std::size_t capacity = test::on_gpu && !test::is_under_a_checker() ? 200'000 : 3000;
  gc::ragged_vector<int> lists(stream, 37, capacity);
  CHECK(gc::to_host(lists) == rows(37));
  gc::bounded_vector<int> keys(stream, capacity + 5);
  gc::bounded_vector<int> values(stream, capacity + 5);
  gc::device_vector<int> sums(stream, 37);
  const gc::graph step = gc::capture(stream, [&] {
    lists.assign_keys_async(keys, values);
    gc::sort_rows(lists);
    gc::reduce_rows(lists, sums);
  });
  for (const std::size_t n :
       {capacity, std::size_t{0}, std::size_t{1}, capacity + 2, std::size_t{700}}) {
    CAPTURE(n);
    const ints given_keys = test::random_ints(n, 36, 1);
    const ints given = test::random_ints(n, 99, 2);
    keys.assign_range(given_keys);
    values.assign_range(given);
    step.launch();
    rows expected(37);
    for (std::size_t i = 0; i < std::min(n, capacity); ++i)
      expected.begin()[given_keys[i]].push_back(given[i]);
    ints expected_sums;
    for (ints& row : expected) {
      std::sort(row.begin(), row.end());
      expected_sums.push_back(std::accumulate(row.begin(), row.end(), 0));
    }
    CHECK(test::needed_by([&] { stream.synchronize(); }) == (n > capacity ? n : 0));
    CHECK(test::needed_by([&] { return lists.values(); }) == (n > capacity ? n : 0));
    lists.reserve(0, 0);
    CHECK(lists.values().size() == std::min(n, capacity));
    CHECK((gc::to_host(lists) == expected && sums == expected_sums));
  }
}

TEST_CASE("bad numbers do no harm, and are reported as an overflow is") {
  const gc::stream stream(gc::non_blocking);
  gc::ragged_vector<int> lists(stream, 3, 6);
  const auto on_device = [&](const ints& numbers) { return gc::to_device(stream, numbers); };
  const auto values = on_device({1, 2, 3, 4});
  // The stream throws once, and host reads until the rows are taken as they are.
  const auto reported = [&](const std::string& text) {
    CHECK(test::contains(test::message_of<std::exception>([&] { stream.synchronize(); }), text));
    stream.synchronize();
    CHECK(test::contains(test::message_of<std::exception>([&] { return lists.row(0); }), text));
    CHECK(test::contains(test::message_of<std::exception>([&] { return lists.begin(); }), text));
    CHECK(test::contains(
        test::message_of<std::exception>([&] { return test::text_of(lists.view().first(1)); }),
        text));
    CHECK(lists.overflowed());
    lists.reserve(0, 0);
    return gc::to_host(lists);
  };
  const auto bad_keys = on_device({2, -1, 3, 0});
  lists.assign_keys_async(bad_keys, values);  // Loading a kernel may wait.
  {
    const test::held_stream held(stream);
    lists.assign_keys_async(bad_keys, values);
    CHECK(test::is_still_held(stream));
  }
  CHECK(reported("keys[1]") == rows{{4}, {}, {1}});

  lists.assign_lengths_async(on_device({3, 1, 1}), values);
  CHECK(reported("added up to 5") == rows{{1, 2, 3}, {4}, {}});
  lists.assign_lengths_async(on_device({1, INT_MAX, INT_MAX}));
  CHECK(reported("4294967295") == rows{{0}, {0, 0, 0, 0, 0}, {}});
  lists.assign_sorted_keys_async(on_device({0, 2, 1, 2}), values);
  CHECK(reported("keys[2]").size() == 3);
  lists.assign_sorted_keys_async(on_device({0, 2, 2, 3}), values);
  CHECK(reported("keys[3]") == rows{{1}, {}, {2, 3}});
  lists.assign_offsets_async(on_device({10, 13, 11, 14}), values);
  CHECK(reported("offsets[2]") == rows{{1, 2, 3}, {}, {4}});
  lists.assign_offsets_async(on_device({0, 1, 2, 5}), values);
  CHECK(reported("offsets[3]") == rows(3));

  CHECK_THROWS_AS(lists.assign_lengths_async(values), std::invalid_argument);
  CHECK_THROWS_AS(lists.assign_keys_async(on_device(ints(7)), on_device(ints(7))),
                  gc::append_overflow);

  // A good rebuild does not hide the report of a bad one.
  const auto bad_lengths = on_device({1, -2, 3});
  const auto good_lengths = on_device({2, 0, 2});
  lists.assign_lengths_async(bad_lengths, values);
  lists.assign_lengths_async(good_lengths, values);
  CHECK(test::contains(test::message_of<std::invalid_argument>([&] { stream.synchronize(); }),
                       "lengths[1]"));
  CHECK(lists == gc::ragged_vector<int>{{1, 2}, {}, {3, 4}});

  lists.assign_keys_async(bad_keys, values);
  gc::ragged_vector<int> moved = std::move(lists);
  moved.clear();
  CHECK_THROWS_AS(stream.synchronize(), std::out_of_range);
  moved.allow_overflow();
  moved.assign_offsets_async(bad_keys, values);
  CHECK((gc::to_host(moved) == rows(3) && moved.overflowed()));
}

TEST_CASE("a blocking rebuild throws its own fault") {
  gc::ragged_vector<int> lists;
  for (int call = 0; call < 2; ++call)
    CHECK_THROWS_AS(lists.assign_offsets_async(ints{0, 3}, ints{1}), std::invalid_argument);
  lists.assign_offsets_async(ints{7, 8}, ints{1});
  CHECK(gc::to_host(lists) == rows{{1}});
}

TEST_CASE("sorted keys give the rows that any keys do") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(14, 21)) {
    for (const int row_count : {1, 5000}) {
      ints keys = test::random_ints(n, row_count - 1, 3);
      std::sort(keys.begin(), keys.end());
      gc::ragged_vector<int> lists(stream, static_cast<std::size_t>(row_count), n + 9);
      lists.assign_sorted_keys_async(test::bounded(stream, keys),
                                     thrust::counting_iterator<int>(0));
      CHECK(lists == gc::ragged_vector<int>::from_keys(row_count, keys, test::iota(n)));
    }
  }
}

TEST_CASE("slices of pinned rows are taken with no wait, with their own values or with all") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : {std::size_t{3}, std::size_t{3000},
                              test::on_gpu ? std::size_t{900'000} : std::size_t{9000}}) {
    const auto whole = gc::ragged_vector<int>::from_keys(
        n, test::random_ints(4 * n, static_cast<int>(n) - 1, 4), test::iota(4 * n));
    const rows all = whole;
    const ints starts = gc::to_host(whole.offsets());
    const gc::pinned_vector<long long> offsets(stream, starts);
    const gc::pinned_vector<int> values(stream, gc::to_host(whole.values()));
    gc::ragged_vector<int> slice(stream, n, 4 * n);
    slice.assign_offsets_async(offsets, values);  // Loading a kernel may wait.
    for (const auto& [first, count] :
         {std::pair{std::size_t{0}, n / 3}, {n / 3, n / 3 + 1}, {n - 1, 1}, {n, 0}}) {
      const auto some_offsets = offsets.view().subspan(first, count + 1);
      const auto own =
          values.view().subspan(static_cast<std::size_t>(starts[first]),
                                static_cast<std::size_t>(starts[first + count] - starts[first]));
      const auto front = all.begin() + static_cast<std::ptrdiff_t>(first);
      const rows expected(front, front + static_cast<std::ptrdiff_t>(count));
      for (const auto& given : {own, values.view()}) {
        {
          const test::held_stream held(stream);
          slice.assign_offsets_async(some_offsets, given);
          CHECK(test::is_still_held(stream));
        }
        CHECK((gc::to_host(slice) == expected));
        CHECK(slice == gc::ragged_vector<int>::from_offsets(gc::to_device(some_offsets), given));
      }
      slice.assign_offsets_async(gc::to_host(some_offsets), gc::to_host(values));
      CHECK((gc::to_host(slice) == expected));
    }
  }
}

TEST_CASE("a view of some rows is reduced and sorted, and leaves the others alone") {
  for (const std::size_t n :
       {std::size_t{30}, test::on_gpu ? std::size_t{900'000} : std::size_t{9000}}) {
    for (const int row_count : {3, 900}) {
      const auto count = static_cast<std::size_t>(row_count / 3);
      auto lists = gc::ragged_vector<int>::from_keys(
          row_count, test::random_ints(n, row_count - 1, 5), test::random_ints(n, 99, 6));
      rows expected = lists;
      const auto middle = lists.view().subspan(count, count);
      gc::device_vector<int> sums(count);
      gc::reduce_rows(middle, sums);
      ints expected_sums;
      for (std::size_t row = count; row < 2 * count; ++row) {
        expected_sums.push_back(std::accumulate(expected[row].begin(), expected[row].end(), 0));
        std::sort(expected[row].begin(), expected[row].end());
      }
      CHECK((sums == expected_sums));
      gc::sort_rows(middle, larger_first{});
      gc::sort_rows(middle);
      CHECK((gc::to_host(lists) == expected));
    }
  }
}

TEST_CASE("the other members work on rows whose sizes are on the device") {
  gc::ragged_vector<int> lists{{1, 2}, {3}};
  const gc::device_vector<int> keys{1, 1};
  lists.assign_keys_async(keys, gc::device_vector<int>{8, 9});
  lists.push_back({5, 6});
  const gc::ragged_vector<int> copy = lists;
  CHECK(gc::to_host(copy) == rows{{}, {8, 9}, {5, 6}});
  lists.reserve(3, 40);
  lists.assign_lengths_async(gc::device_vector<int>{40, 0, 0});
  CHECK(lists.values().size() == 40);
  lists.assign_range(rows{{7}});
  CHECK(test::text_of(lists) == "[[7]]");
  CHECK(lists.values().size() == 1);
}

}  // namespace ragged_async
