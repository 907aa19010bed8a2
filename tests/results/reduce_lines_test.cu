#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace {

/// Around each length at which a row gets more lanes or is split, and random shapes.
std::vector<std::pair<std::size_t, std::size_t>> shapes() {
  namespace threshold = test::threshold;
  std::vector<std::pair<std::size_t, std::size_t>> all{{0, 0}, {0, 5}, {5, 0}};
  for (const std::size_t length :
       test::counts_around<char>({2, threshold::cells_per_line_thread, 16, 32, 64, 128, 256,
                                  threshold::unsplit_line_cells})) {
    for (const std::size_t lines : {1U, 3U, 37U}) all.emplace_back(lines, length);
  }
  std::mt19937 engine(6);
  for (int each = 0; each < 10; ++each) all.emplace_back(engine() % 300, engine() % 300);
  if (test::on_gpu && !test::is_under_a_checker()) {
    all.insert(all.end(), {{3, 2'000'003}, {threshold::line_threads + 1, 17}, {33'000, 1030}});
  }
  return all;
}

}  // namespace

TEST_CASE("row and column totals agree with the host's in every shape and layout") {
  const gc::stream stream(gc::non_blocking);
  for (const auto& shape : shapes()) {
    const std::size_t rows = shape.first;
    const std::size_t cols = shape.second;
    CAPTURE(rows);
    CAPTURE(cols);
    const ints cells = test::random_ints(rows * cols, 1 << 30, 7);
    std::vector<long long> row_sums(rows);
    std::vector<long long> col_sums(cols);
    std::vector<long long> row_highs(rows, -3);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      row_sums[i / cols] += cells[i];
      col_sums[i % cols] += cells[i];
      row_highs[i / cols] = std::max<long long>(row_highs[i / cols], cells[i]);
    }
    gc::pitched_matrix<int> framed(stream, rows + 2, cols + 2, 1 << 30);
    const auto block = framed.block(1, 1, rows, cols);
    gc::copy(cells, block);
    gc::pitched_matrix<int> turned(stream, cols, rows);
    gc::transpose(block, turned);

    gc::device_vector<long long> by_row(stream, rows, 1);
    gc::device_vector<long long> by_col(cols, 1);
    gc::reduce_rows(block, by_row);
    gc::reduce_cols(block, by_col);
    CHECK((by_row == row_sums && by_col == col_sums));
    gc::reduce_cols(stream, turned, by_row, -3, test::larger{});
    gc::fill(by_col, 1);
    gc::reduce_cols(turned.view().transposed(), by_col);
    CHECK((by_row == row_highs && by_col == col_sums));
    gc::reduce_rows(block, by_row, -3, test::larger{});
    CHECK((by_row == row_highs));
  }
}

TEST_CASE("totals may go into the matrix itself") {
  gc::pitched_matrix<float> m(700, 700, 1.F);
  gc::reduce_rows(m, m.row(699));
  CHECK((gc::to_host(m.row(699)) == std::vector<float>(700, 700.F)));
  gc::reduce_rows(m.block(0, 1, 700, 699), m.col(0));
  CHECK((m(0, 0) == 699.F && m(699, 0) == 699.F * 700.F));
}

TEST_CASE("a destination of the wrong size is an error that gives both") {
  const gc::pitched_matrix<float> m(3, 4);
  gc::device_vector<float> to(3);
  CHECK(test::contains(test::message_of<std::invalid_argument>([&] { gc::reduce_cols(m, to); }),
                       "4 columns but the destination has 3"));
}

TEST_CASE("a row reduction into a stream-ordered vector does not wait") {
  const gc::stream stream(gc::non_blocking);
  const gc::pitched_matrix<float> m(stream, 3, 5000, 1.F);
  gc::device_vector<float> to(stream, 3);
  gc::reduce_rows(m, to);  // Loading a kernel may wait.
  const test::held_stream held(stream);
  gc::reduce_rows(m, to);
  CHECK(test::is_still_held(stream));
}
