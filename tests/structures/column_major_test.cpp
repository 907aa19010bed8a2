#include <gpucontainers/interop/mdspan.hpp>

#include "support/test.hpp"

using test::ints;

namespace {

using by_columns = gc::column_major_matrix<int>;

}  // namespace

TEST_CASE("copies between the two orders keep each row and column") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t rows : {0U, 1U, 2U, 33U, 130U}) {
    for (const std::size_t cols : {0U, 1U, 3U, 65U}) {
      CAPTURE(rows);
      CAPTURE(cols);
      const ints cells = test::iota(rows * cols);
      gc::pitched_matrix<int> by_rows(rows, cols);
      gc::copy(cells, by_rows);
      const by_columns built(stream, by_rows);
      REQUIRE((built.rows() == rows && built.cols() == cols));
      CHECK(built.leading_dimension() >= std::max<std::size_t>(rows, 1));
      CHECK(gc::to_host(built) == cells);
      if (cells.empty()) continue;
      const gc::device_span<const int> memory(stream, built.data(),
                                              cols * built.leading_dimension());
      CHECK(memory[(cols - 1) * built.leading_dimension() + rows - 1] == cells.back());
      by_columns copied(rows, cols, gc::no_init);
      gc::copy(by_rows, copied);
      CHECK(copied == built);
      gc::fill(copied, 0);
      gc::copy(built, copied);
      CHECK(copied == by_rows);
      CHECK(gc::to_host(gc::pitched_matrix<int>(built)) == cells);
    }
  }
}

TEST_CASE("a column-major matrix follows a model through random resizes and writes") {
  std::mt19937 engine(4);
  by_columns ours;
  std::vector<ints> model;
  for (int step = 0; step < 60; ++step) {
    const std::size_t rows = 1 + engine() % 40;
    const std::size_t cols = 1 + engine() % 40;
    ours.resize(rows, cols, step);
    model.resize(rows);
    for (ints& row : model) row.resize(cols, step);
    const std::size_t row = engine() % rows;
    const std::size_t col = engine() % cols;
    gc::fill(ours.col(col), -step);
    for (ints& each : model) each[col] = -step;
    gc::copy(test::iota(cols), ours.row(row));
    model[row] = test::iota(cols);
    ours(rows - 1, col) = model[rows - 1][col] = 1000;
    ints cells;
    for (const ints& each : model) cells.insert(cells.end(), each.begin(), each.end());
    REQUIRE(gc::to_host(ours) == cells);
  }
}

TEST_CASE("a column-major matrix is written, printed and sliced by row and column") {
  by_columns m{{1, 2, 3}, {4, 5, 6}};
  CHECK(test::text_of(m) == "[[1, 2, 3],\n [4, 5, 6]]");
  CHECK(gc::to_host(m.transposed()) == ints{1, 4, 2, 5, 3, 6});
  CHECK(gc::to_host(m.diagonal(1)) == ints{2, 6});
  CHECK_THROWS_AS(static_cast<void>(m.at(2, 0)), std::out_of_range);
  CHECK_THROWS_AS((by_columns{{1, 2}, {3}}), std::invalid_argument);
  const auto span = gc::to_mdspan(m);
  CHECK((span.extent(0) == 2 && span.stride(0) == 1 && span.stride(1) == m.leading_dimension()));
  m = m.transposed();
  CHECK(m == by_columns{{1, 4}, {2, 5}, {3, 6}});
}
