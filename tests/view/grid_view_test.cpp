#include <type_traits>

#include "support/test.hpp"

using test::ints;
using view = gc::matrix_view<int>;
using const_view = gc::matrix_view<const int>;
using matrix = gc::pitched_matrix<int>;

static_assert(std::is_trivially_copyable_v<view> &&
              std::is_trivially_copyable_v<gc::volume_view<int>>);
static_assert(std::is_convertible_v<view, const_view> &&
              !std::is_constructible_v<view, const_view>);
static_assert(std::is_convertible_v<matrix&, view> &&
              !std::is_constructible_v<view, const matrix&>);
static_assert(!std::is_constructible_v<const_view, matrix>, "it would dangle");
static_assert(!std::is_constructible_v<view, gc::strided_matrix_view<int>>);
static_assert(std::is_same_v<decltype(view().row(0)), gc::device_span<int>>);
static_assert(std::is_same_v<decltype(view().col(0)), gc::strided_view<int>>);
static_assert(std::is_same_v<decltype(gc::volume_view<int>().plane<1>(0)), view>);

TEST_CASE("a matrix slices into rows, columns, diagonals and blocks") {
  const matrix m{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};
  CHECK(gc::to_host(m.row(1)) == ints{4, 5, 6, 7});
  CHECK(gc::to_host(m.col(1)) == ints{1, 5, 9});
  CHECK(gc::to_host(m.diagonal()) == ints{0, 5, 10});
  CHECK(gc::to_host(m.diagonal(2)) == ints{2, 7});
  CHECK(gc::to_host(m.diagonal(-1)) == ints{4, 9});
  CHECK(gc::to_host(m.block(1, 1, 2, 3).block(0, 1, 2, 2)) == ints{6, 7, 10, 11});
  CHECK(gc::to_host(m.view().transposed().row(3).block(1, 2)) == ints{7, 11});
  CHECK(m.block(1, 1, 2, 3).col(2)[1] == 11);
  CHECK(m.block(3, 4, 0, 0).empty());
}

TEST_CASE("a volume slices into planes along any axis") {
  gc::pitched_volume<int> v(2, 3, 4, gc::no_init);
  gc::copy(test::iota(24), v);
  CHECK(v(1, 2, 3) == 23);
  CHECK(v.plane(1) == matrix{{12, 13, 14, 15}, {16, 17, 18, 19}, {20, 21, 22, 23}});
  CHECK(v.plane<1>(2) == matrix{{8, 9, 10, 11}, {20, 21, 22, 23}});
  CHECK(v.plane<2>(1) == matrix{{1, 5, 9}, {13, 17, 21}});
  CHECK(gc::to_host(v.block(0, 1, 2, 2, 1, 2)) == ints{6, 7, 18, 19});
}

TEST_CASE("slices out of range give the numbers") {
  matrix m(3, 4);
  CHECK(test::message_of<std::out_of_range>([&] { return m.at(1, 4); }) ==
        "gpucontainers: index 4 is out of range for size 4");
  CHECK(test::message_of<std::out_of_range>([&] { return m.block(2, 0, 2, 1); }) ==
        "gpucontainers: a slice of 2 at offset 2 is out of range for size 3");
  CHECK_THROWS_AS(static_cast<void>(m.row(3)), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(m.col(4)), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(m.diagonal(5)), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(m.block(-1, 0, 1, 1)), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(gc::pitched_volume<int>(1, 2, 3).plane<2>(3)),
                  std::out_of_range);
}

TEST_CASE("foreign memory is wrapped with its pitch, which must make sense") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, test::iota(10));
  const view wrapped(stream, v.data().get(), 2, 3, 20);
  CHECK(wrapped.stream() == stream.get());
  CHECK(gc::to_host(wrapped) == ints{0, 1, 2, 5, 6, 7});
  CHECK(const_view(v.data(), 2, 3, 20) == wrapped);
  CHECK_THROWS_AS(view(v.data().get(), 2, 3, 8), std::invalid_argument);
  CHECK_THROWS_AS(view(v.data().get(), 2, 3, 13), std::invalid_argument);
  CHECK_THROWS_AS(view(v.data().get(), SIZE_MAX / 2, 3, 16), std::length_error);
  CHECK_THROWS_AS(gc::volume_view<int>(v.data().get(), 2, 2, 1, 8, 8), std::invalid_argument);

  const gc::pitched_ptr<int> rows(v.data().get(), 20);
  CHECK(rows(1, 2) == 7);
  CHECK(gc::pitched_iterator<const int>(gc::pitched_iterator<int>(rows, 3))[4] == 6);
}
