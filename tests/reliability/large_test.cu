// The limits of a real GPU.
#include <thrust/count.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>

#include <list>

#include "support/every_container.hpp"

namespace {

struct increment {
  __device__ char operator()(char value) const { return static_cast<char>(value + 1); }
};

}  // namespace

TEST_CASE("a vector of more than 2^32 elements") {
  constexpr std::size_t count = (std::size_t{1} << 32U) + 100;
  gc::device_vector<char> v(count, 1);
  v[count - 2] = 5;
  v.insert(v.begin() + 1, 9);
  v.erase(v.begin());
  gc::transform(v, v, increment{});
  CHECK(v.size() == count);
  CHECK(v.front() == 10);
  CHECK(v[count - 2] == 6);
  CHECK(thrust::count(v.begin(), v.end(), 2) == count - 2);

  gc::device_vector<char> reversed(v.rbegin(), v.rend());
  CHECK(reversed.back() == 10);
  reversed = v;
  CHECK(reversed == v);
  reversed.back() = 3;
  CHECK(v < reversed);
  CHECK(gc::to_host(v)[count - 2] == 6);
}

TEST_CASE("a matrix of more than 2^32 cells") {
  constexpr std::size_t rows = 65'541;
  constexpr std::size_t cols = 65'543;
  gc::pitched_matrix<char> m(rows, cols, 1);
  gc::pitched_matrix<char> turned(cols, rows, gc::no_init);
  const auto inner = m.block(1, 1, rows - 1, cols - 2);
  REQUIRE(inner.size() > std::size_t{1} << 32U);
  gc::fill(inner, 5);
  gc::transform(inner, inner, increment{});
  m(rows - 1, cols - 2) = 9;
  gc::transpose(m, turned);
  CHECK(thrust::count(m.begin(), m.end(), 6) == static_cast<std::ptrdiff_t>(inner.size() - 1));
  CHECK(*(m.end() - 2) == 9);
  CHECK(*(m.end() - 1) == 1);
  CHECK(turned == m.view().transposed());
}

TEST_CASE("a narrow block of bytes that ends on either side of 4 GiB") {
  constexpr std::size_t side = std::size_t{1} << 16U;
  gc::pitched_matrix<char> m(side + 2, side, 1);
  REQUIRE(m.pitch() == side);
  for (const std::size_t rows : {side - 1, side, side + 2}) {
    const auto block = m.block(0, side - 7, rows, 7);
    m(rows - 1, side - 1) = 9;
    CHECK(thrust::count(block.begin(), block.end(), 9) == 1);
    CHECK(*(block.end() - 1) == 9);
    CHECK(thrust::reduce(block.begin(), block.end(), std::size_t{0}) == 7 * rows + 8);
    m(rows - 1, side - 1) = 1;
  }
}

TEST_CASE_TEMPLATE("running out of memory harms nothing, and work goes on", V,
                   gc::device_vector<int>, test::unpooled_vector, test::virtual_vector) {
  static constexpr std::size_t piece = std::size_t{1} << 30U;
  const gc::stream stream;
  V kept(stream, test::width, 7);
  std::list<V> hoard;
  const auto take_all = [&] {
    for (;;) hoard.emplace_back(stream, piece, gc::no_init);
  };
  CHECK_THROWS_AS(take_all(), gc::out_of_memory);
  CHECK_THROWS_AS(kept.resize(2 * piece), gc::out_of_memory);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
  CHECK(test::contents(kept) == test::ints(test::width, 7));
  hoard.resize(hoard.size() - 3);
  kept.resize(2 * piece, 8);
  CHECK(kept.front() + kept.back() == 15);
}
