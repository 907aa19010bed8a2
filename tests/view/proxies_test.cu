// What a kernel's `auto` keeps of an element of each view.
#include "support/test.hpp"

namespace {

__global__ void swap_scalars(gc::scalar_view<int> a, gc::scalar_view<int> b) {
  auto old = *a;
  *a = *b;
  *b = old;
}

__global__ void move_rows(gc::soa_view<int, float> rows) {
  auto row = rows[0];
  rows[0] = rows[1];
  rows[1] = row;

  const auto [number, weight] = rows[2];
  rows[2] = {7, 7.5F};
  rows[3] = thrust::make_tuple(number + 1, weight + 1);

  swap(rows[4], rows[5]);
  cuda::std::get<0>(rows[5]) += 100;
}

__global__ void swap_bits(gc::bit_view bits) {
  auto was = bits[0];
  bits[0] = bits[40];
  bits[40] = was;

  const gc::bit_reference live = bits[1];
  live = was;
  bits[2] = live;
}

__global__ void swap_unnamed(gc::device_span<int> v) {
  swap(v[0], v[1]);
  int local = 9;
  swap(v[2], local);
  v[3] = local;
}

}  // namespace

TEST_CASE("a named scalar keeps its value") {
  gc::device_scalar<int> a(1);
  gc::device_scalar<int> b(2);
  gc::launch({1, 1}, swap_scalars, a, b);
  CHECK(a.value() == 2);
  CHECK(b.value() == 1);
}

TEST_CASE("a named row keeps its values") {
  gc::soa_vector<int, float> rows;
  for (int i = 0; i < 6; ++i) rows.push_back(i, static_cast<float>(i));
  gc::launch({1, 1}, move_rows, rows);
  CHECK(gc::to_host(rows.view().column<0>()) == test::ints{1, 0, 7, 3, 5, 104});
  CHECK(gc::to_host(rows.view().column<1>()) == std::vector<float>{1, 0, 7.5F, 3, 5, 4});
}

TEST_CASE("a named bit keeps its value, and a bit_reference stays a reference") {
  gc::bit_vector bits(64);
  bits[0] = true;
  gc::launch({1, 1}, swap_bits, bits);
  CHECK((!bits[0] && bits[40] && bits[1] && bits[2]));
}

TEST_CASE("elements without names are swapped in a kernel") {
  gc::device_vector<int> v{0, 1, 2, 3};
  gc::launch({1, 1}, swap_unnamed, v);
  CHECK(test::values(v) == test::ints{1, 0, 9, 2});
}

TEST_CASE("on the host a name stays a reference") {
  gc::device_vector<int> v{0, 1, 2};
  auto a = v.view()[0];
  auto b = v.view()[1];
  using std::swap;
  swap(a, b);
  swap(b, v.view()[2]);
  CHECK(test::values(v) == test::ints{1, 2, 0});

  gc::soa_vector<int, int> rows(1);
  auto row = rows.view()[0];
  row = thrust::make_tuple(3, 4);
  CHECK(thrust::get<1>(rows[0]) == 4);
}
