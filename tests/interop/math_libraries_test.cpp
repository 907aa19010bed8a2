#include <cublas_v2.h>
#include <cufft.h>

#include <complex>

#include "support/slow_work.hpp"
#include "support/test.hpp"

TEST_CASE("cuBLAS multiplies a block by a column, on their stream") {
  const gc::stream stream(gc::non_blocking);
  cublasHandle_t blas = nullptr;
  REQUIRE(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
  test::hold(stream);
  const gc::pitched_matrix<float> m(stream, {{9, 1, 2, 10}, {9, 3, 4, 100}, {9, 5, 6, 9}});
  gc::device_vector<float> product(stream, 3, gc::no_init);
  const auto block = m.block(0, 1, 3, 2);
  const auto leading = static_cast<int>(m.pitch() / sizeof(float));
  const float one = 1;
  const float zero = 0;
  CHECK(cublasSetStream(blas, stream) == CUBLAS_STATUS_SUCCESS);
  CHECK(cublasSgemv(blas, CUBLAS_OP_T, 2, 3, &one, block.data().get(), leading,
                    m.col(3).data().get(), leading, &zero, product.data().get(),
                    1) == CUBLAS_STATUS_SUCCESS);
  CHECK(product == std::vector<float>{210, 430, 650});
  cublasDestroy(blas);
}

TEST_CASE("cuFFT transforms a padded matrix in place, with a vector as its work area") {
  using complex = std::complex<float>;
  constexpr std::size_t rows = 6;
  constexpr std::size_t cols = 13;
  std::vector<complex> wave;
  for (std::size_t i = 0; i < rows * cols; ++i) {
    const std::size_t row = i / cols;
    const float turns =
        2.F * static_cast<float>(row) / rows + 5.F * static_cast<float>(i % cols) / cols;
    wave.push_back(std::polar(1.F, 2 * std::acos(-1.F) * turns));
  }
  const gc::stream stream(gc::non_blocking);
  gc::pitched_matrix<complex> m(stream, rows, cols);
  gc::copy(wave, m);
  REQUIRE(m.pitch() > cols * sizeof(complex));

  int extents[] = {rows, cols};
  int padded[] = {rows, static_cast<int>(m.pitch() / sizeof(complex))};
  cufftHandle plan = 0;
  std::size_t work_bytes = 0;
  REQUIRE(cufftCreate(&plan) == CUFFT_SUCCESS);
  CHECK(cufftSetAutoAllocation(plan, 0) == CUFFT_SUCCESS);
  CHECK(cufftMakePlanMany(plan, 2, extents, padded, 1, padded[0] * padded[1], padded, 1,
                          padded[0] * padded[1], CUFFT_C2C, 1, &work_bytes) == CUFFT_SUCCESS);
  gc::device_vector<char> work(stream, work_bytes + 1, gc::no_init);
  CHECK(cufftSetWorkArea(plan, work.data().get()) == CUFFT_SUCCESS);
  CHECK(cufftSetStream(plan, stream) == CUFFT_SUCCESS);
  auto* const cells = reinterpret_cast<cufftComplex*>(m.data().get());
  CHECK(cufftExecC2C(plan, cells, cells, CUFFT_FORWARD) == CUFFT_SUCCESS);

  const std::vector<complex> spectrum = gc::to_host(m);
  for (std::size_t i = 0; i < spectrum.size(); ++i) {
    CHECK(std::abs(spectrum[i] - (i == 2 * cols + 5 ? float{rows * cols} : 0.F)) < 1e-3F);
  }
  cufftDestroy(plan);
}
