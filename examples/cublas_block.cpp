// cuBLAS on blocks of one matrix: the pitch is the leading dimension.
#include <gpucontainers/pitched_matrix.hpp>

#include <cublas_v2.h>

#include <iostream>

namespace gc = gpucontainers;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// `c = a * b`. cuBLAS is column-major, so it sees each matrix transposed and is given `b * a`.
void multiply(cublasHandle_t blas, gc::matrix_view<const float> a, gc::matrix_view<const float> b,
              gc::matrix_view<float> c) {
  const auto leading = [](const auto& view) {
    return static_cast<std::int64_t>(view.pitch() / sizeof(float));
  };
  const auto count = [](std::size_t extent) { return static_cast<std::int64_t>(extent); };
  const float one = 1;
  const float zero = 0;
  check(cublasSetStream(blas, c.stream()));
  check(cublasSgemm_64(blas, CUBLAS_OP_N, CUBLAS_OP_N, count(c.cols()), count(c.rows()),
                       count(a.cols()), &one, b.data().get(), leading(b), a.data().get(),
                       leading(a), &zero, c.data().get(), leading(c)));
}

int main() try {
  const gc::stream stream;
  gc::pitched_matrix<float> m(stream, {{1, 2, 5, 6, 0, 0}, {3, 4, 7, 8, 0, 0}});
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  multiply(blas, m.block(0, 0, 2, 2), m.block(0, 2, 2, 2), m.block(0, 4, 2, 2));
  std::cout << m << '\n';
  cublasDestroy(blas);
  return m.block(0, 4, 2, 2) == gc::pitched_matrix<float>{{19, 22}, {43, 50}} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
