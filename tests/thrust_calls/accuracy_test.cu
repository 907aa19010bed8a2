// Long sums are as accurate as Thrust's, within a factor of two.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/reduce.h>

#include <cmath>

#include "thrust_calls/support.hpp"

namespace {

/// Sums `count` copies of `value` in each way. `unit` is the type's rounding error, below which
/// either sum is right only by luck.
template <class T>
void check_sums(std::size_t count, float value, double unit) {
  if (test::is_under_compute_sanitizer()) count /= 256;
  CAPTURE(count);
  gc::device_vector<T> v(count, T(value));
  const double exact = static_cast<double>(T(value)) * static_cast<double>(count);
  const auto error_of = [&](T sum) { return std::abs(static_cast<double>(sum) / exact - 1); };
  const auto length = static_cast<std::ptrdiff_t>(count);
  const double allowed =
      2 * std::max(error_of(thrust::reduce(test::unserved(v), test::unserved(v) + length)), unit);

  const T sum = thrust::reduce(v.begin(), v.end());
  CHECK(error_of(sum) <= allowed);
  CHECK(error_of(thrust::reduce(v.begin(), v.end())) == error_of(sum));
  gc::device_scalar<T> total;
  gc::reduce_into(v, total);
  CHECK(error_of(total.value()) <= allowed);
  gc::reduce_rows(gc::matrix_view<T>(v.data().get(), 1, count, count * sizeof(T)), total.view());
  CHECK(error_of(total.value()) <= allowed);
  gc::reduce_rows(gc::ragged_vector<T, long long>::from_lengths(std::vector{count}, v),
                  total.view());
  CHECK(error_of(total.value()) <= allowed);
}

/// Returns more than the start value has room for.
struct wide_total {
  double parts[9];

  wide_total() = default;
  __host__ __device__ wide_total(double value) : parts{value} {}
  /// Thrust's kernels, which separable compilation builds too, assign it an element's reference.
  __host__ __device__ wide_total& operator=(double value) { return *this = wide_total(value); }
  __host__ __device__ operator float() const { return static_cast<float>(parts[0]); }
};

struct add_wide {
  __host__ __device__ wide_total operator()(const wide_total& a, const wide_total& b) const {
    return a.parts[0] + b.parts[0];
  }
};

}  // namespace

TEST_CASE("a long sum is as accurate as Thrust's, and the same each time") {
  for (const std::size_t count :
       {std::size_t{1} << 30U, std::size_t{100'000'007}, std::size_t{390'625}, std::size_t{6000}}) {
    check_sums<float>(count, 0.1F, 0x1p-24);
  }
  for (const std::size_t count :
       {std::size_t{1} << 26U, std::size_t{300'000'007}, std::size_t{6000}}) {
    check_sums<__nv_bfloat16>(count, 1, 0x1p-8);
    check_sums<__half>(count, 0x1p-14F, 0x1p-11);
  }
}

TEST_CASE("the running total has the type that the operator returns, however large") {
  for (const std::size_t count : {std::size_t{100}, std::size_t{9000}, std::size_t{3'000'000}}) {
    gc::device_vector<double> v(count, 1);
    v.front() = 1e15;
    v.back() = -1e15;
    CHECK(thrust::reduce(v.begin(), v.end(), 2.F, add_wide{}) == static_cast<float>(count));
  }
}
