// Short ways between vectors, spans, matrices and views.
#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

TEST_CASE("raw gives a container's own elements as plain references") {
  gc::device_vector<int> v(3);
  CHECK((v.raw().data() == v.data().get() && std::as_const(v).raw().size() == 3));
  gc::pitched_matrix<int, gc::pinned_allocator<int>> m{{1, 2}, {3, 4}};
  m.raw(1, 0) = 9;
  CHECK(gc::to_host(m.transposed()) == ints{1, 9, 2, 4});
}

TEST_CASE("a view's policy is its container's") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 3);
  gc::pitched_matrix<int> m(stream, 2, 2);
  CHECK(v.view().first(1).policy().stream() == stream.get());
  CHECK(m.block(0, 0, 1, 1).policy().stream() == stream.get());
}

TEST_CASE("a vector or a span is viewed as a matrix on its own stream") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, test::iota(6));
  test::fill_late(stream, v.data().get(), 1, 7);
  CHECK(gc::to_host(gc::matrix_view<const int>(v, 2, 3).col(0)) == ints{7, 3});
  CHECK(gc::matrix_view<int>(v.view().last(4), 2, 2)(1, 0) == 4);
  CHECK(gc::volume_view<int>(v, 3, 1, 2)(2, 0, 1) == 5);
  const gc::matrix_view<int> pitched(stream, v.data(), 2, 2, 3 * sizeof(int));
  CHECK((pitched.stream() == stream.get() && pitched(1, 1) == 4));
  CHECK(gc::device_span<int>(stream, v.data(), 2).stream() == stream.get());
  CHECK(test::contains(
      test::message_of<std::invalid_argument>([&] { return gc::matrix_view<int>(v, 2, 2); }),
      "6 elements cannot be viewed as a grid of 4 cells"));
}

TEST_CASE("a vector copies a span") {
  const gc::stream stream;
  const gc::device_vector<int> v{1, 2, 3};
  const gc::device_vector tail(v.view().last(2));
  CHECK(tail == ints{2, 3});
  const gc::pinned_vector<int> head(stream, v.view().first(1));
  CHECK((head == ints{1} && head.stream() == stream.get()));
}

TEST_CASE("a grid that grows unwritten keeps its old cells") {
  gc::pitched_matrix<int> m{{1, 2}, {3, 4}};
  m.resize(3, 200, gc::no_init);
  CHECK(gc::to_host(m.block(0, 0, 2, 2)) == ints{1, 2, 3, 4});
  gc::pitched_volume<int> v(1, 1, 2, 5);
  v.resize(2, 2, 3, gc::no_init);
  CHECK((v.planes() == 2 && v(0, 0, 1) == 5));
}

TEST_CASE("a mirror grows into its reserve without moving either side") {
  gc::mirrored_vector<int> mirror{1, 2};
  mirror.reserve(1000);
  const int* const on_host = mirror.host_read().data();
  const auto on_device = mirror.device_read().data();
  mirror.resize(1000, 3);
  CHECK((mirror.host_read().data() == on_host && mirror.device_read().data() == on_device));
  CHECK((mirror.device_read()[1] == 2 && mirror.device_read()[999] == 3));
  CHECK_THROWS_AS(mirror.reserve(SIZE_MAX), std::length_error);
}
