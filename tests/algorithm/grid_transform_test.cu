// transform over views, against a host model.
#include "algorithm/grid_model.hpp"

using std::size_t;
using test::arena;

namespace {

template <class Unit, std::size_t Count>
struct cell {
  Unit parts[Count];
};

/// Not its own inverse and different in each part, so a cell that is visited twice or shifted
/// shows.
struct mix {
  template <class Unit, std::size_t Count>
  GPUCONTAINERS_HOST_DEVICE cell<Unit, Count> operator()(cell<Unit, Count> a) const {
    for (std::size_t i = 0; i < Count; ++i)
      a.parts[i] = static_cast<Unit>(a.parts[i] * 3U + unsigned(i) + 1U);
    return a;
  }
  template <class Unit, std::size_t Count>
  GPUCONTAINERS_HOST_DEVICE cell<Unit, Count> operator()(cell<Unit, Count> a,
                                                         unsigned char b) const {
    a.parts[0] ^= b;
    return a;
  }
};

struct count_calls {
  unsigned* calls;

  GPUCONTAINERS_HOST_DEVICE unsigned char operator()(unsigned char value) const {
#ifdef __CUDA_ARCH__
    atomicAdd(calls, 1U);
#else
    __atomic_fetch_add(calls, 1U, __ATOMIC_RELAXED);
#endif
    return value;
  }
};

using byte = unsigned char;

}  // namespace

TEST_CASE_TEMPLATE("transform writes its cells and nothing else", T, cell<byte, 1>, cell<byte, 3>,
                   cell<byte, 4>, cell<unsigned, 1>, cell<std::uint64_t, 1>, cell<unsigned, 3>,
                   cell<byte, 37>) {
  test::for_random_shapes(150, [](std::mt19937& engine, const test::shape& cells) {
    arena<T> from(engine, cells);
    arena<T> to(engine, cells);
    arena<byte> mask(engine, cells);
    gc::transform(from.view(), to.view(), mix{});
    gc::transform(to.view(), mask.view(), to.view(), mix{});
    to.expect([&](size_t p, size_t r, size_t c) {
      return mix{}(mix{}(from.get(p, r, c)), mask.get(p, r, c));
    });
    CHECK(to.matches());
    CHECK(from.matches());
    if (cells.cols == 0) return;

    const auto side = to.view().template plane<2>(0);
    gc::transform(side, side, mix{});
    to.expect([&](size_t p, size_t r, size_t c) {
      return c == 0 ? mix{}(to.get(p, r, c)) : to.get(p, r, c);
    });
    CHECK(to.matches());
  });
}

TEST_CASE("the function is called once for each cell of the view") {
  test::for_random_shapes(150, [](std::mt19937& engine, const test::shape& cells) {
    arena<byte> both(engine, cells);
    gc::device_vector<unsigned> calls(1);
    gc::transform(both.view(), both.view(), count_calls{calls.data().get()});
    CHECK(calls[0] == both.view().size());
  });
}

TEST_CASE("overlaps through our adaptors and parts of a grid are refused") {
  using matrix = gc::pitched_matrix<int>;
  matrix m{{1, 2}, {10, 20}, {100, 200}};
  const cuda::std::minus<int> minus;
  CHECK_THROWS_AS(gc::transform(m, gc::tiled(m.row(0), 3), m, minus), std::invalid_argument);
  CHECK_THROWS_AS(gc::transform(m, gc::repeated(m.col(1), 2), m, minus), std::invalid_argument);
  CHECK_THROWS_AS(gc::copy(gc::strided(m.row(0), -1), m.row(0)), std::invalid_argument);
  CHECK_THROWS_AS(gc::copy(gc::iterator_range(m.begin(), 5), gc::iterator_range(m.begin() + 1, 5)),
                  std::invalid_argument);
  gc::device_vector<int> flat(6);
  CHECK_THROWS_AS(gc::transform(m, matrix(2, 3), flat, minus), std::invalid_argument);

  const auto lower = m.block(1, 0, 2, 2);
  gc::transform(lower, gc::tiled(m.row(0), 2), lower, minus);
  gc::transform(gc::strided(m, 5), gc::strided(m, 5), cuda::std::negate<int>());
  CHECK(m == matrix{{-1, 2}, {9, 18}, {99, -198}});
  gc::copy(m, flat);
  gc::copy(gc::strided(flat, 2), gc::strided(flat, -2));
  CHECK(test::values(flat) == test::ints{-1, 99, 9, 9, 99, -1});
}

TEST_CASE("flat host ranges take part, columns included") {
  gc::pitched_matrix<int> m(2, 3);
  gc::transform(test::ints{1, 2, 3, 4, 5, 6}, m, cuda::std::negate<int>());
  test::ints sums(2);
  gc::transform(m.col(0), m.col(2), sums, cuda::std::plus<int>());
  CHECK(sums == test::ints{-4, -10});
  const gc::pitched_matrix<double> converted(m.view().transposed());
  CHECK(converted == gc::pitched_matrix<double>{{-1, -4}, {-2, -5}, {-3, -6}});
}
