// Checked mode. This file is a program of its own, since the macro must be the same throughout one.
#define GPUCONTAINERS_CHECKED

#include <cmath>

#include "support/test.hpp"

using test::ints;

TEST_CASE_TEMPLATE("vectors and spans check their indices", V, gc::device_vector<int>,
                   gc::pinned_vector<int>) {
  V v(3);
  CHECK(test::message_of<std::out_of_range>([&] { v[3]; }) ==
        "gpucontainers: index 3 is out of range for size 3");
  CHECK_THROWS_AS(std::as_const(v)[3], std::out_of_range);
  CHECK_THROWS_AS(v.view().first(2)[2], std::out_of_range);
  CHECK_THROWS_AS(V().front(), std::out_of_range);
  CHECK_THROWS_AS(V().back(), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(v.view().first(0).back()), std::out_of_range);
  CHECK(v[2] == 0);
}

TEST_CASE("grids check each axis") {
  gc::pitched_matrix<int> m(2, 3);
  CHECK_THROWS_AS(m(0, 3), std::out_of_range);
  CHECK_THROWS_AS(m(-1, 0), std::out_of_range);
  CHECK_THROWS_AS(m.col(0)[2], std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(m.block(0, 0, 1, 1).raw(0, 1)), std::out_of_range);
  CHECK(m(1, 2) == 0);
}

TEST_CASE("unwritten elements are poisoned, and no others") {
  CHECK(std::isnan(static_cast<float>(gc::device_vector<float>(2, gc::no_init)[1])));
  gc::device_vector<int> v{1};
  v.resize(2, gc::no_init);
  v.resize(3, gc::default_init);
  CHECK(v == ints{1, -1, -1});
  v.resize_discarding(2, gc::no_init);
  CHECK(v == ints{-1, -1});
  CHECK(gc::pinned_vector<int>(2, gc::no_init) == ints{-1, -1});
  CHECK(gc::to_host(gc::pitched_matrix<int>(2, 1, gc::no_init)) == ints{-1, -1});
  gc::mirrored_vector<int> mirror{1};
  mirror.resize(2, gc::no_init);
  CHECK(gc::to_host(mirror.device_read()) == ints{1, -1});
}

TEST_CASE("a view from before its elements changed their stream is refused") {
  const gc::stream first;
  const gc::stream second;
  gc::device_vector<int> source(first, 2, 7);
  const auto view = source.view();
  gc::device_vector<int> same(first);
  same = std::move(source);
  CHECK(view[0] == 7);

  gc::device_vector<int> other(second);
  other = std::move(same);
  CHECK(test::contains(test::message_of<std::logic_error>([&] { return int{*view.begin()}; }),
                       "before its elements moved to another stream"));
  CHECK_THROWS_AS(*view.begin() = 1, std::logic_error);
  CHECK_THROWS_AS(gc::fill(view, 1), std::logic_error);
  CHECK_THROWS_AS(static_cast<void>(gc::to_host(view)), std::logic_error);
  CHECK(other.view()[1] == 7);
  CHECK(gc::device_span<int>(first, other.data().get(), 2)[1] == 7);

  gc::pitched_matrix<int, gc::pinned_allocator<int>> m(first, 2, 2);
  const auto cells = m.view();
  m.set_blocking();
  CHECK_THROWS_AS(cells(0, 0), std::logic_error);
  CHECK(m(0, 0) == 0);
}

#ifdef __CUDACC__

namespace {

__global__ void append_seven(gc::appender<int> out) { out.push_back(7); }
__global__ void write_at(gc::device_span<int> values, std::size_t index) { values[index] = 1; }

}  // namespace

TEST_CASE("what a kernel appended is kept") {
  gc::device_vector<int> v;
  v.reserve(4);
  gc::append_on_device(v, [](gc::appender<int> out) { append_seven<<<1, 2>>>(out); });
  CHECK(v == ints{7, 7});
}

// Last, since nothing runs on the device afterwards.
TEST_CASE("a kernel stops at a bad index" * doctest::skip(test::is_under_a_checker())) {
  gc::device_vector<int> v(3);
  write_at<<<1, 1>>>(v, 2);
  CHECK(v[2] == 1);
  write_at<<<1, 1>>>(v, 3);
  CHECK_THROWS_AS(v.synchronize(), gc::cuda_error);
}

#endif
