// Ragged rows that are rebuilt with no wait.
#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace ragged_async {

using rows = std::vector<ints>;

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
    CHECK(test::needed_by([&] { return lists.values(); }) == (n > capacity ? n : 0));
    CHECK(lists.values().size() == std::min(n, capacity));
    CHECK((gc::to_host(lists) == expected && sums == expected_sums));
  }
}

TEST_CASE("bad numbers do no harm, and the next host read reports them once") {
  const gc::stream stream(gc::non_blocking);
  gc::ragged_vector<int> lists(stream, 3, 6);
  const auto on_device = [&](const ints& numbers) { return gc::to_device(stream, numbers); };
  const auto values = on_device({1, 2, 3, 4});
  const auto bad_keys = on_device({2, -1, 3, 0});
  lists.assign_keys_async(bad_keys, values);  // Loading a kernel may wait.
  {
    const test::held_stream held(stream);
    lists.assign_keys_async(bad_keys, values);
    CHECK(test::is_still_held(stream));
  }
  CHECK(
      test::contains(test::message_of<std::out_of_range>([&] { return lists.row(0); }), "keys[1]"));
  CHECK(gc::to_host(lists) == rows{{4}, {}, {1}});

  // A good rebuild does not hide the report of a bad one.
  lists.assign_lengths_async(on_device({1, -2, 3}), values);
  lists.assign_lengths_async(on_device({2, 0, 2}), values);
  CHECK(test::contains(test::message_of<std::invalid_argument>([&] { return lists.begin(); }),
                       "lengths[1]"));
  CHECK(lists == gc::ragged_vector<int>{{1, 2}, {}, {3, 4}});

  lists.assign_lengths_async(on_device({3, 1, 1}), values);
  CHECK_THROWS_AS(static_cast<void>(gc::to_host(lists)), std::invalid_argument);
  CHECK(gc::to_host(lists) == rows{{1, 2, 3}, {4}, {}});

  lists.assign_lengths_async(on_device({1, INT_MAX, INT_MAX}));
  CHECK(test::needed_by([&] { return lists.values(); }) == 2 * std::size_t{INT_MAX} + 1);
  CHECK(gc::to_host(lists) == rows{{0}, {0, 0, 0, 0, 0}, {}});

  CHECK_THROWS_AS(lists.assign_lengths_async(values), std::invalid_argument);
  CHECK_THROWS_AS(lists.assign_keys_async(on_device(ints(7)), on_device(ints(7))),
                  gc::append_overflow);
  CHECK(lists.values().size() == 6);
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
