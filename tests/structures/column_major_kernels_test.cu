#include "support/test.hpp"

using test::ints;

TEST_CASE("the algorithms pair cells by row and column, in whichever order each matrix is") {
  constexpr std::size_t rows = 70;
  constexpr std::size_t cols = 45;
  gc::pitched_matrix<int> by_rows(rows, cols);
  gc::copy(test::iota(rows * cols), by_rows);
  const gc::column_major_matrix<int> by_cols(by_rows);
  gc::column_major_matrix<int> result(rows, cols);
  gc::transform(by_cols, by_cols, result, cuda::std::plus<int>());
  gc::transform(result, by_rows, result, cuda::std::minus<int>());
  CHECK(gc::to_host(result) == test::iota(rows * cols));

  gc::device_vector<int> ours(rows);
  gc::device_vector<int> expected(rows);
  gc::reduce_rows(result, ours);
  gc::reduce_rows(by_rows, expected);
  CHECK(ours == expected);
  gc::column_major_matrix<int> turned(cols, rows);
  gc::transpose(result, turned);
  CHECK(turned == by_rows.transposed());
}
