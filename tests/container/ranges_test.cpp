#include <algorithm>
#include <ranges>

#include "support/aliasing.hpp"

using vector = gc::device_vector<int>;
using test::ints;

static_assert(std::random_access_iterator<gc::device_ptr<int>>);
static_assert(std::ranges::random_access_range<const vector>);
static_assert(std::ranges::sized_range<vector>);
static_assert(std::ranges::output_range<vector, int>);
static_assert(std::sortable<vector::iterator>);
static_assert(std::sortable<gc::device_vector<std::pair<int, int>>::iterator>);
static_assert(!std::contiguous_iterator<vector::iterator>, "the host must not follow its address");
static_assert(std::ranges::borrowed_range<gc::device_span<int>>);
static_assert(std::ranges::view<gc::device_span<int>>);

TEST_CASE("range algorithms work through the proxy") {
  vector v{3, 1, 2, 5};
  std::ranges::sort(v);
  std::ranges::reverse(v);
  std::ranges::fill(v.view().last(1), 9);
  CHECK(std::ranges::equal(v, ints{5, 3, 2, 9}));
  CHECK(*std::ranges::min_element(v) == 2);
  CHECK(std::ranges::count(v, 3) == 1);
}

TEST_CASE("vectors compare three ways") {
  CHECK(std::is_lt(vector{1, 2} <=> vector{1, 3}));
  CHECK(std::is_gt(vector{1, 2} <=> ints{1}));
  CHECK(std::is_eq(vector{1} <=> vector{1}));
  const gc::device_vector<float> nan{std::numeric_limits<float>::quiet_NaN()};
  CHECK(((nan <=> nan) == std::partial_ordering::unordered));
}

// Older clang cannot compile libstdc++'s views.
#if !defined(__clang__) || __clang_major__ >= 16
TEST_CASE("views are sources, with or without a sentinel") {
  vector v;
  v.assign_range(std::views::iota(1) | std::views::take_while([](int i) { return i < 4; }));
  v.append_range(v | std::views::reverse | std::views::take(2));
  v.append_range(v | std::views::transform([](int i) { return -i; }) | std::views::drop(4));
  CHECK(test::values(v) == ints{1, 2, 3, 3, 2, -2});
}

TEST_CASE_TEMPLATE("any view may read the vector that it goes into", V, vector,
                   gc::host_vector<int>, gc::universal_vector<int>) {
  namespace views = std::views;
  const auto survives = [](const auto& adaptor) {
    return test::survives_aliasing<V>([&](V& v) { return v | adaptor; });
  };
  const auto odd = [](int value) { return value % 2 == 1; };
  const auto small = [](int value) { return value < 4; };
  const auto negated = views::transform([](int value) { return -value; });
  CHECK(survives(views::all));
  CHECK(survives(views::filter(odd)));
  CHECK(survives(views::filter(odd) | views::reverse));
  CHECK(survives(views::filter(odd) | views::take(3) | views::common));
  CHECK(survives(views::reverse));
  CHECK(survives(negated));
  CHECK(survives(views::reverse | negated));
  CHECK(survives(views::take(3)));
  CHECK(survives(views::drop(2)));
  CHECK(survives(views::take_while(small)));
  CHECK(survives(views::take_while(small) | views::common));
  CHECK(survives(views::drop_while(small)));
  CHECK(survives(views::transform([](int value) { return std::pair(-value, 0); }) | views::keys));
  CHECK(survives(views::split(3) | views::join));
  CHECK(survives(views::lazy_split(3) | views::join));
  CHECK(test::survives_aliasing<V>([](V& v) { return views::counted(v.begin() + 1, 4); }));
  CHECK(test::survives_aliasing<V>([](V& v) {
    return views::iota(0U, 6U) | views::transform([&v](unsigned i) -> int { return v[5 - i]; });
  }));
#ifdef __cpp_lib_ranges_zip
  CHECK(survives(views::stride(2)));
  CHECK(survives(views::chunk(2) | views::reverse | views::join));
  CHECK(survives(views::slide(2) | views::join));
  CHECK(survives(views::adjacent_transform<2>([](int a, int b) { return a + b; })));
  CHECK(test::survives_aliasing<V>([](V& v) {
    return views::zip_transform([](int a, int b) { return a * b; }, v, v | views::reverse);
  }));
#endif
}
#endif

#ifdef __cpp_lib_containers_ranges
TEST_CASE("std::ranges::to makes vectors") {
  CHECK(test::values(vector(std::from_range, std::views::iota(1, 4))) == ints{1, 2, 3});
  CHECK((std::views::iota(1, 3) | std::ranges::to<vector>()) == ints{1, 2});
}
#endif
