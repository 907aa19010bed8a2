// cuBLAS on column-major matrices, with no operand exchanged or transposed, against the CPU.
#include <gpucontainers/column_major_matrix.hpp>

#include <cublas_v2.h>

#include <cstdint>
#include <iostream>
#include <memory>

namespace gc = gpucontainers;

using matrix = gc::column_major_matrix<float>;
using host_matrix = gc::pitched_matrix<float, std::allocator<float>>;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

matrix multiply(cublasHandle_t blas, const matrix& a, const matrix& b) {
  const auto count = [](std::size_t extent) { return static_cast<std::int64_t>(extent); };
  const float one = 1;
  const float zero = 0;
  matrix c(a.stream(), a.rows(), b.cols(), gc::no_init);
  check(cublasSetStream(blas, c.stream()));
  check(cublasSgemm_64(blas, CUBLAS_OP_N, CUBLAS_OP_N, count(c.rows()), count(c.cols()),
                       count(a.cols()), &one, a.data().get(), count(a.leading_dimension()),
                       b.data().get(), count(b.leading_dimension()), &zero, c.data().get(),
                       count(c.leading_dimension())));
  return c;
}

/// Small whole numbers, so that every product is exact.
host_matrix patterned(std::size_t rows, std::size_t cols) {
  host_matrix m(rows, cols);
  for (std::size_t i = 0; i < m.size(); ++i) m(i / cols, i % cols) = static_cast<float>(i % 7);
  return m;
}

int main() try {
  const host_matrix a = patterned(50, 30);
  const host_matrix b = patterned(30, 20);
  host_matrix expected(a.rows(), b.cols());
  for (std::size_t row = 0; row < a.rows(); ++row) {
    for (std::size_t col = 0; col < b.cols(); ++col) {
      for (std::size_t k = 0; k < a.cols(); ++k) expected(row, col) += a(row, k) * b(k, col);
    }
  }

  const gc::stream stream;
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const host_matrix product(multiply(blas, matrix(stream, a), matrix(stream, b)));
  cublasDestroy(blas);
  std::cout << product.block(0, 0, 2, 4) << '\n';
  return product == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
