#include <algorithm>
#include <cstdint>
#include <tuple>

#include "support/test.hpp"

using test::ints;

namespace {

using particles = gc::soa_vector<int, char, double>;
using particle_rows = std::vector<std::tuple<int, char, double>>;

particle_rows rows_of(const particles& all) {
  const ints first = gc::to_host(all.column<0>());
  const std::vector<char> second = gc::to_host(all.column<1>());
  const std::vector<double> third = gc::to_host(all.column<2>());
  particle_rows rows;
  for (std::size_t i = 0; i < all.size(); ++i) rows.emplace_back(first[i], second[i], third[i]);
  return rows;
}

template <class T>
bool is_aligned(const gc::device_span<T>& column) {
  return reinterpret_cast<std::uintptr_t>(column.data().get()) % 256 == 0;
}

}  // namespace

TEST_CASE("columns follow a vector of tuples through random edits") {
  const gc::stream stream(gc::non_blocking);
  for (unsigned seed = 0; seed < test::seeds_to_run(8); ++seed) {
    CAPTURE(seed);
    std::mt19937 engine(seed);
    particles ours = seed % 2 == 0 ? particles() : particles(stream);
    particle_rows model;
    for (int step = 0; step < 60; ++step) {
      const std::size_t count = engine() % 300;
      const auto letter = static_cast<char>('a' + step % 26);
      switch (engine() % 9) {
        case 0:
          ours.resize(count);
          model.resize(count);
          break;
        case 1:
          ours.resize(count, step, letter, 0.5);
          model.resize(count, {step, letter, 0.5});
          break;
        case 2:
          ours.reserve(count);
          break;
        case 3:
          ours.shrink_to_fit();
          break;
        case 4:
          ours = particles(ours);
          break;
        case 5: {
          particles other(count);
          other = ours;
          ours = other;
          break;
        }
        case 6:
          if (model.empty()) break;
          ours.pop_back();
          model.pop_back();
          break;
        case 7:
          if (model.empty()) break;
          ours[count % model.size()] = thrust::make_tuple(-step, letter, 2.0);
          model[count % model.size()] = {-step, letter, 2.0};
          break;
        default:
          ours.push_back(step, letter, 1.5);
          model.emplace_back(step, letter, 1.5);
      }
      REQUIRE((rows_of(ours) == model));
      REQUIRE(ours.capacity() >= ours.size());
      REQUIRE((is_aligned(ours.column<0>()) && is_aligned(ours.column<1>()) &&
               is_aligned(ours.column<2>())));
    }
  }
}

TEST_CASE("columns come from host and device ranges, their own included") {
  auto pairs = gc::soa_vector<int, int>::from_columns(ints{1, 2}, gc::device_vector<int>{3, 4});
  pairs.assign_columns(pairs.column<1>(), pairs.column<0>());
  CHECK(test::text_of(pairs) == "[(3, 1), (4, 2)]");
  CHECK(thrust::get<1>(pairs.at(1)) == 2);
  pairs.push_back(pairs.column<0>()[0], pairs.column<1>()[0]);
  CHECK(pairs == gc::soa_vector<int, int>::from_columns(ints{3, 4, 3}, ints{1, 2, 1}));
  CHECK(pairs != gc::soa_vector<int, int>::from_columns(ints{3, 4, 3}, ints{1, 2, 0}));
  pairs.assign_columns(ints(), ints());
  CHECK(pairs.empty());
}

TEST_CASE("bad columns and bad rows are errors that change nothing") {
  auto pairs = gc::soa_vector<int, int>::from_columns(ints{1}, ints{2});
  CHECK_THROWS_AS(pairs.assign_columns(ints(3), ints(4)), std::invalid_argument);
  CHECK_THROWS_AS(static_cast<void>(pairs.at(1)), std::out_of_range);
  CHECK_THROWS_AS(pairs.resize(SIZE_MAX / 2), std::length_error);
  CHECK_THROWS_AS(pairs.reserve(SIZE_MAX / 9), std::length_error);
  CHECK(test::text_of(pairs) == "[(1, 2)]");
  pairs.pop_back();
  CHECK_THROWS_AS(pairs.pop_back(), std::out_of_range);
}

TEST_CASE("columns live in managed memory with that allocator") {
  gc::basic_soa_vector<gc::managed_allocator<char>, int, float> shared(3);
  shared.push_back(4, 0.5F);
  CHECK(shared.column<0>().data().get()[3] == 4);
}

TEST_CASE("rows are appended, inserted and erased as in a vector of tuples") {
  using row = cuda::std::tuple<int, double>;
  const gc::stream stream(gc::non_blocking);
  gc::soa_vector<int, double> table(stream);
  std::vector<row> model;
  const auto rows_of = [](const gc::soa_view<int, double>& view) {
    const auto halves = gc::to_host(view.column<1>());
    std::vector<row> rows;
    for (const int number : gc::to_host(view.column<0>()))
      rows.emplace_back(number, halves[rows.size()]);
    return rows;
  };
  std::mt19937 engine(1);
  for (int step = 0; step < 60; ++step) {
    CAPTURE(step);
    const auto below = [&](std::size_t limit) {
      return static_cast<std::ptrdiff_t>(engine() % (limit + 1));
    };
    const std::ptrdiff_t place = below(model.size());
    const std::ptrdiff_t count =
        below(std::min<std::size_t>(model.size() - static_cast<std::size_t>(place), 300));
    const std::vector<row> part(model.begin() + place, model.begin() + place + count);
    const auto own_part =
        table.view().subspan(static_cast<std::size_t>(place), static_cast<std::size_t>(count));
    if (step % 5 == 0) {
      const std::vector<row> more{{step, 0.5}, {-step, 1.5}};
      if (step % 2 == 0)
        table.append_range(more);
      else
        table.append_range(std::vector<std::pair<int, double>>{{step, 0.5}, {-step, 1.5}});
      model.insert(model.end(), more.begin(), more.end());
    } else if (step % 5 == 1) {
      const auto inserted = table.insert(table.begin() + place, step, 2.5);
      CHECK(inserted - table.begin() == place);
      model.insert(model.begin() + place, {step, 2.5});
    } else if (step % 5 == 2) {
      table.insert(table.begin() + place / 2, own_part.begin(), own_part.end());
      model.insert(model.begin() + place / 2, part.begin(), part.end());
    } else if (step % 5 == 3) {
      table.append_range(own_part);
      model.insert(model.end(), part.begin(), part.end());
    } else {
      table.erase(table.begin() + place, table.begin() + place + count);
      model.erase(model.begin() + place, model.begin() + place + count);
    }
    REQUIRE((rows_of(table) == model));
  }
  CHECK((rows_of(table.view().first(1)) == std::vector{model.front()} &&
         rows_of(table.view().last(1)) == std::vector{model.back()}));
  CHECK_THROWS_AS(table.erase(table.end()), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(table.view().last(model.size() + 1)), std::out_of_range);
}

TEST_CASE("two values of one type are a row to insert, and not a pair of iterators") {
  gc::soa_vector<int, int> pairs;
  pairs.insert(pairs.begin(), 7, 8);
  CHECK(test::text_of(pairs) == "[(7, 8)]");
}
