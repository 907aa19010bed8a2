#include <cstdint>
#include <list>

#include "support/test.hpp"

using test::ints;

namespace {

using nested_ints = std::vector<ints>;

/// The same rows in each of the forms that a ragged vector is built from.
struct row_forms {
  row_forms(std::size_t rows, std::size_t count, unsigned seed)
      : keys(test::random_ints(count, static_cast<int>(rows) - 1, seed)),
        unsorted(test::iota(count)),
        nested(rows) {
    for (std::size_t i = 0; i < count; ++i) {
      nested[static_cast<std::size_t>(keys[i])].push_back(unsorted[i]);
    }
    for (const ints& row : nested) {
      values.insert(values.end(), row.begin(), row.end());
      lengths.push_back(static_cast<int>(row.size()));
      offsets.push_back(static_cast<int>(values.size()));
    }
  }

  ints keys;
  ints unsorted;
  nested_ints nested;
  ints values;
  ints lengths;
  ints offsets{0};
};

}  // namespace

TEST_CASE_TEMPLATE("every way of building rows gives the same ones", Offset, int, std::uint64_t) {
  using rows = gc::ragged_vector<int, Offset>;
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t row_count : {1U, 7U, 5000U}) {
    for (const std::size_t count : {0U, 1U, 40U, 20'000U}) {
      CAPTURE(row_count);
      CAPTURE(count);
      const row_forms given(row_count, count, 3);
      const rows built(given.nested);
      REQUIRE((nested_ints(built) == given.nested));
      REQUIRE((gc::to_host(built.offsets()) ==
               std::vector<Offset>(given.offsets.begin(), given.offsets.end())));
      CHECK(built == rows::from_lengths(given.lengths, given.values));
      CHECK(built == rows::from_offsets(given.offsets, given.values));
      CHECK(built == rows::from_keys(row_count, given.keys, given.unsorted));
      const auto there = [](const ints& numbers) { return gc::device_vector<int>(numbers); };
      CHECK(built == rows::from_lengths(stream, there(given.lengths), there(given.values)));
      CHECK(built == rows::from_offsets(stream, there(given.offsets), there(given.values)));
      CHECK(built == rows::from_keys(stream, row_count, there(given.keys), there(given.unsorted)));
    }
  }
}

TEST_CASE("ragged rows follow nested vectors through random edits") {
  const gc::stream stream(gc::non_blocking);
  using rows = gc::ragged_vector<int>;
  for (unsigned seed = 0; seed < test::seeds_to_run(8); ++seed) {
    CAPTURE(seed);
    std::mt19937 engine(seed);
    rows ours = seed % 2 == 0 ? rows() : rows(stream);
    nested_ints model;
    for (int step = 0; step < 50; ++step) {
      const std::size_t count = engine() % 3 * (engine() % 70);
      switch (engine() % 12) {
        case 0:
          ours.reserve(count, 3 * count);
          break;
        case 1:
          ours.shrink_to_fit();
          break;
        case 2:
          ours = rows(ours);
          break;
        case 3:
          ours.clear();
          model.clear();
          break;
        case 4:
          ours.assign_lengths(std::vector{count, count / 2});
          model = {ints(count), ints(count / 2)};
          break;
        case 5:
          if (model.empty()) break;
          ours.push_back(ours[count % model.size()]);
          model.push_back(model[count % model.size()]);
          break;
        case 6:
          if (model.empty()) break;
          gc::fill(ours.row(count % model.size()), -step);
          for (int& value : model[count % model.size()]) value = -step;
          break;
        default:
          model.push_back(test::iota(count, step));
          ours.push_back(model.back());
      }
      REQUIRE(ours.rows() == model.size());
      REQUIRE(ours.view().size() == model.size());
      REQUIRE((nested_ints(ours) == model));
    }
  }
}

TEST_CASE("ragged rows come from lists, and print a row to a line") {
  gc::ragged_vector<int> rows{{1, 2}, {}, {3}};
  rows.push_back({4, 5});
  CHECK(test::text_of(rows) == "[[1, 2],\n [],\n [3],\n [4, 5]]");
  CHECK(rows == gc::ragged_vector<int>(std::list<std::list<short>>{{1, 2}, {}, {3}, {4, 5}}));
  CHECK(rows != gc::ragged_vector<int>{{1}, {2}, {3}, {4, 5}});
  CHECK(gc::ragged_vector<int>() == gc::ragged_vector<int>(nested_ints()));
}

TEST_CASE_TEMPLATE("a bad number is an error that gives its place and changes nothing", Numbers,
                   ints, gc::device_vector<int>) {
  gc::ragged_vector<int> rows{{7}};
  const ints three{1, 2, 3};
  const auto offsets = [&](const Numbers& given) {
    return test::message_of<std::invalid_argument>([&] { rows.assign_offsets(given, three); });
  };
  CHECK(test::contains(offsets({-1, 2}), "offsets[0] is -1"));
  CHECK(test::contains(offsets({0, 2, 1, 3}), "offsets[2] is 1, after 2"));
  CHECK(test::contains(offsets({0, -1, 3}), "offsets[1] is -1"));
  CHECK(test::contains(offsets({0, 4, 4}), "offsets[2] is 4"));
  CHECK(test::contains(offsets({5, 7}), "offsets[1] is 7"));
  CHECK(test::contains(offsets({}), "3 values but no offsets"));
  const auto lengths = [&](const Numbers& given) {
    return test::message_of<std::invalid_argument>([&] { rows.assign_lengths(given, three); });
  };
  CHECK(test::contains(lengths({4, -1}), "lengths[1] is -1"));
  CHECK(test::contains(lengths({1, 1}), "add up to 2 but there are 3"));
  const auto keys = [&](const Numbers& given) {
    return test::message_of<std::out_of_range>([&] { rows.assign_keys(2, given, three); });
  };
  CHECK(test::contains(keys({0, 2, 5}), "keys[1] is 2, but there are 2 rows"));
  CHECK(test::contains(keys({0, 1, -1}), "keys[2] is -1"));
  CHECK_THROWS_AS(rows.assign_keys(2, Numbers{0}, three), std::invalid_argument);
  CHECK_THROWS_AS(rows.assign_lengths(Numbers{INT_MAX, 1}), std::length_error);
  CHECK_THROWS_AS(static_cast<void>(rows.row(1)), std::out_of_range);
  CHECK(test::text_of(rows) == "[[7]]");
}

TEST_CASE("a slice's offsets need not start at zero, and a view may have some of the rows") {
  using lists = gc::ragged_vector<int>;
  const lists whole{{1}, {2, 3}, {}, {4}, {5}};
  const auto middle = whole.view().subspan(1, 3);
  CHECK(test::text_of(middle) == "[[2, 3],\n [],\n [4]]");
  CHECK((middle.rows() == 3 && gc::to_host(middle[2]) == test::ints{4}));
  CHECK(test::text_of(middle.first(1)) + test::text_of(middle.last(1)) +
            test::text_of(middle.subspan(3)) ==
        "[[2, 3]][[4]][]");
  CHECK_THROWS_AS(static_cast<void>(middle.subspan(2, 2)), std::out_of_range);

  const lists expected{{2, 3}, {}, {4}};
  CHECK(lists::from_offsets(middle.offsets(), middle.values()) == expected);
  CHECK(lists::from_offsets(test::ints{1, 3, 3, 4}, test::ints{2, 3, 4}) == expected);
  CHECK(lists::from_offsets(test::ints{0, 2, 2, 3}, test::ints{2, 3, 4, 5}) == expected);

  using view = gc::ragged_view<const int>;
  static_assert(
      !std::is_constructible_v<view, gc::device_span<const int>, gc::device_span<const int>>);
  CHECK(test::text_of(view::from_offsets(middle.offsets(), whole.values())) ==
        test::text_of(expected));
}
