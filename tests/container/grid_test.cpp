#include <string>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using matrix = gc::pitched_matrix<int>;
using test::ints;
using rgb = std::array<unsigned char, 3>;

static_assert(std::is_nothrow_move_constructible_v<matrix> &&
              std::is_nothrow_move_assignable_v<matrix>);
static_assert(std::is_same_v<gc::pitched_matrix<int, gc::pinned_allocator<int>>::reference, int&>);

TEST_CASE_TEMPLATE("a matrix is a value in any memory", A, gc::pitched_allocator<int>,
                   gc::malloc_pitch_allocator<int>, gc::device_allocator<int>,
                   gc::pinned_allocator<int>, gc::managed_allocator<int>) {
  using any_matrix = gc::pitched_matrix<int, A>;
  const gc::stream stream;
  any_matrix m(stream, {{1, 2, 3}, {4, 5, 6}});
  any_matrix copy = m;
  CHECK(copy.stream() == stream.get());
  copy.synchronize();
  copy(0, 0) = 9;
  CHECK(copy != m);
  copy = m;
  CHECK(copy == matrix(m));

  m.resize(3, 2, 7);
  CHECK(m == matrix{{1, 2}, {4, 5}, {7, 7}});
  m.resize(1, 3);
  CHECK(m(0, 1) == 2);
  CHECK(m == matrix{{1, 2, 0}});
  CHECK(m.stream() == stream.get());

  any_matrix blocking(2, 1, 8);
  swap(blocking, m);
  CHECK_FALSE(m.is_stream_ordered());
  m = std::move(copy);
  CHECK(m.at(1, 2) == 6);
  CHECK(copy.rows() == 0);  // NOLINT(bugprone-use-after-move)
  m.clear();
  CHECK(m == matrix());
}

TEST_CASE("a volume is a value too") {
  gc::pitched_volume<int> v{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}};
  v.resize(3, 1, 2, 9);
  CHECK(v == gc::pitched_volume<int>{{{1, 2}}, {{5, 6}}, {{9, 9}}});
  CHECK(v.planes() == 3);
  CHECK(v != gc::pitched_volume<int>(1, 3, 2));
}

TEST_CASE("the pitch is aligned and a whole number of elements, down to dense") {
  const gc::pitched_matrix<rgb> usual(2, 5, rgb{1, 2, 3});
  CHECK(usual.pitch() == 96);
  CHECK(reinterpret_cast<std::uintptr_t>(usual.data().get()) % 512 == 0);
  gc::pitched_matrix<rgb> dense(2, 5, gc::dense);
  CHECK(matrix(2, 3, gc::dense).pitch() == 12);
  CHECK(dense.pitch() == 15);
  dense.resize(2, 6);
  CHECK(dense.pitch() == 18);
  CHECK_THROWS_AS(gc::pitched_allocator<rgb>(24), std::invalid_argument);
  CHECK_THROWS_AS(gc::pitched_allocator<rgb>(1024), std::invalid_argument);

  const gc::pitched_matrix<rgb, gc::malloc_pitch_allocator<rgb>> drivers(2, 5, rgb{1, 2, 3});
  CHECK(drivers.pitch() % sizeof(rgb) != 0);
  CHECK(decltype(drivers)(drivers) == usual);
}

TEST_CASE("a copy is whole when a row leaves less than a cell of an odd pitch") {
  using wide = std::array<unsigned char, 7>;
  for (std::size_t rows = 1; rows < 9; ++rows) {
    const gc::pitched_matrix<wide, gc::malloc_pitch_allocator<wide>> m(rows, 73,
                                                                       wide{1, 2, 3, 4, 5, 6, 7});
    CHECK(decltype(m)(m) == m);
  }
}

TEST_CASE("empty shapes keep their extents and take no memory") {
  matrix m(0, 4);
  CHECK(m.cols() == 4);
  CHECK(m.begin() == m.end());
  CHECK(m != matrix(4, 0));
  CHECK(matrix(4, 0).row(3).empty());
  gc::fill(m.col(2), 1);
  CHECK(test::pool_bytes_in_use() == 0);
  m.resize(1, 1, 5);
  CHECK(m(0, 0) == 5);
}

TEST_CASE("bad shapes are errors that change nothing") {
  matrix m{{1, 2}};
  CHECK_THROWS_AS((matrix{{1, 2}, {3}}), std::invalid_argument);
  CHECK_THROWS_AS(m.resize(std::size_t{1} << 32U, std::size_t{1} << 32U), std::length_error);
  CHECK_THROWS_AS(m.resize(SIZE_MAX / 16, 1), std::length_error);
  CHECK_THROWS_AS(m.resize(1, SIZE_MAX), std::length_error);
  CHECK_THROWS_AS(m.resize(std::size_t{1} << 28U, std::size_t{1} << 28U), gc::out_of_memory);
  CHECK_THROWS_AS(gc::pitched_volume<int>(std::size_t{1} << 40U, std::size_t{1} << 40U, 1),
                  std::length_error);
  CHECK(m == matrix{{1, 2}});
}

TEST_CASE("a stream-ordered matrix queues its work, and its views wait for it") {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  matrix m(first, 2, 2);
  matrix other(second, 2, 2);
  gc::transpose(m, other);  // Loads the driver's own kernels, which waits.
  test::fill_late(first, m.data().get(), 2, 3);
  gc::transpose(m, other);
  gc::fill(m, 4);
  CHECK(test::is_still_held(first));
  CHECK(other.col(0)[1] == 3);
  CHECK(*(m.end() - 1) == 4);
}

TEST_CASE("a host-side matrix holds any type") {
  gc::pitched_matrix<std::string, std::allocator<std::string>> m{{"a", "b"}, {"c", "d"}};
  gc::transpose(m, m);
  m.resize(1, 3, "e");
  CHECK(m(0, 1) + m(0, 2) == "ce");
  CHECK(m.begin()->size() == 1);

  using owner = std::unique_ptr<int>;
  gc::pitched_matrix<owner, std::allocator<owner>> owners(1, 1, gc::default_init);
  owners(0, 0) = std::make_unique<int>(4);
  owners.resize(2, 2);
  CHECK(*owners(0, 0) == 4);
}

TEST_CASE("a matrix is assigned from other memory and from its own views") {
  matrix m{{1, 2}, {3, 4}};
  gc::pitched_matrix<int, gc::pinned_allocator<int>> pinned;
  pinned = m;
  m = m.view().transposed();
  CHECK(m == matrix{{1, 3}, {2, 4}});
  m = pinned;
  m = m.block(1, 0, 1, 2);
  CHECK(m == matrix{{3, 4}});
}
