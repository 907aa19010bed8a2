// Matrices of about 1 GB with odd widths, against a flat copy of the same payload.
#include <cuda_runtime_api.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cmath>

#include "harness.hpp"

namespace {

template <class Unit, int Count>
struct cell {
  Unit parts[Count];
};

struct brighten {
  template <class Unit, int Count>
  GPUCONTAINERS_HOST_DEVICE cell<Unit, Count> operator()(cell<Unit, Count> value) const {
    for (Unit& part : value.parts) part = (*this)(part);
    return value;
  }
  template <class Number>
  GPUCONTAINERS_HOST_DEVICE Number operator()(Number value) const {
    // Doubling is exact, so the host gets the same result with or without a fused multiply-add.
    return static_cast<Number>(value * 2 + 1);
  }
};

struct noise {
  GPUCONTAINERS_HOST_DEVICE unsigned char operator()(std::size_t index) const {
    // Below 64, so that no float made of these bytes is a NaN.
    return static_cast<unsigned char>(bench::scramble{}(index) % 64);
  }
};

/// What Thrust users write by hand.
struct padded_index {
  std::size_t cols;
  std::size_t stride;

  GPUCONTAINERS_HOST_DEVICE std::size_t operator()(std::size_t i) const {
    return i / cols * stride + i % cols;
  }
};

template <class T>
auto by_permutation(gc::pitched_matrix<T>& m) {
  return thrust::make_permutation_iterator(
      thrust::device_ptr<T>(m.data()),
      thrust::make_transform_iterator(thrust::counting_iterator<std::size_t>(0),
                                      padded_index{m.cols(), m.pitch() / sizeof(T)}));
}

template <class T>
gc::device_span<unsigned char> bytes_in(gc::pitched_matrix<T>& m) {
  return gc::device_span<unsigned char>(reinterpret_cast<unsigned char*>(m.data().get()),
                                        m.rows() * m.pitch());
}

template <class T>
struct matrices {
  explicit matrices(std::size_t cols)
      : from(1'000'000'000 / sizeof(T) / cols, cols, gc::no_init), to(from.rows(), cols) {
    const auto bytes = bytes_in(from);
    gc::transform(gc::iterator_range(thrust::counting_iterator<std::size_t>(0), bytes.size()),
                  bytes, noise{});
  }

  [[nodiscard]] std::string name() const {
    return std::to_string(from.rows()) + " x " + std::to_string(from.cols()) + " of " +
           std::to_string(sizeof(T)) + " B";
  }

  /// Blocks as our calls do, so that both pay for one wait.
  void copy_flat(std::size_t cells) {
    cudaMemcpyAsync(to.data().get(), from.data().get(), cells * sizeof(T), cudaMemcpyDefault,
                    nullptr);
    cudaStreamSynchronize(nullptr);
  }

  gc::pitched_matrix<T> from;
  gc::pitched_matrix<T> to;
};

template <class T, class Expected>
void verify_cells(gc::matrix_view<T> to, const Expected& expected) {
  for (std::size_t i = to.size() - 1; i > 0; i = i * 3 / 4) {
    const T found = to(i / to.cols(), i % to.cols());
    const T wanted = expected(i / to.cols(), i % to.cols());
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the cells have no padding
    bench::verify(std::memcmp(&found, &wanted, sizeof(T)) == 0, "a matrix");
  }
}

template <class T>
void move_block(matrices<T>& m, const std::string& detail, std::size_t from_col, std::size_t to_col,
                double target) {
  const std::size_t cols = m.from.cols() - std::max(from_col, to_col);
  const auto from = m.from.block(0, from_col, m.from.rows(), cols);
  const auto to = m.to.block(0, to_col, m.to.rows(), cols);
  const auto [flat, copied, transformed] = bench::race(
      {9, 1}, [&] { m.copy_flat(to.size()); }, [&] { gc::copy(from, to); },
      [&] { gc::transform(from, to, brighten{}); });
  verify_cells(to, [&](std::size_t r, std::size_t c) { return brighten{}(T(from(r, c))); });
  gc::copy(from, to);
  verify_cells(to, from);
  bench::report("transform, " + m.name() + detail, "flat copy", flat, transformed, target);
  bench::report("copy, " + m.name() + detail, "flat copy", flat, copied, target);
}

template <class T>
void move_cells() {
  const bool is_awkward = 16 % sizeof(T) != 0;
  for (const std::size_t row_bytes : {4100U, 32001U}) {
    matrices<T> m(row_bytes / sizeof(T) | 1U);
    move_block(m, "", 0, 0, is_awkward ? 0.8 : 0.9);
    if (row_bytes == 4100) continue;
    move_block(m, ", block at column 1", 1, 1, 0.8);
    move_block(m, ", column 1 to column 2", 1, 2, bench::no_target);

    const T value = m.from(0, 0);
    const auto [memset, filled] = bench::race(
        {9, 1},
        [&] {
          cudaMemsetAsync(m.to.data().get(), 0x5a, m.to.size() * sizeof(T), nullptr);
          cudaStreamSynchronize(nullptr);
        },
        [&] { gc::fill(m.to, value); });
    verify_cells(m.to.view(), [&](std::size_t, std::size_t) { return value; });
    bench::report("fill, " + m.name(), "cudaMemset", memset, filled, 0.9);
  }
  matrices<T> narrow(404 / sizeof(T) | 1U);
  move_block(narrow, "", 0, 0, 0.8);
}

template <class T>
void against_other_routes(std::size_t cols, double target) {
  matrices<T> m(cols);
  const auto from = by_permutation(m.from);
  const auto count = static_cast<std::ptrdiff_t>(m.from.size());
  decltype(T() + 0U) sums[2] = {};
  const auto times = bench::race(
      {9, 1}, [&] { thrust::transform(from, from + count, by_permutation(m.to), brighten{}); },
      [&] { thrust::transform(m.from.begin(), m.from.end(), m.to.begin(), brighten{}); },
      [&] { sums[0] = thrust::reduce(from, from + count, decltype(T() + 0U)()); },
      [&] { sums[1] = thrust::reduce(m.from.begin(), m.from.end(), decltype(T() + 0U)()); },
      [&] {
        cudaMemcpy2D(m.to.data().get(), m.to.pitch(), m.from.data().get(), m.from.pitch(),
                     cols * sizeof(T), m.from.rows(), cudaMemcpyDefault);
      },
      [&] { gc::copy(m.from, m.to); }, [&] { gc::transform(m.from, m.to, brighten{}); });
  // The two kernels may add floats in different orders.
  const double error = std::abs(static_cast<double>(sums[1]) / static_cast<double>(sums[0]) - 1);
  bench::verify(error <= (std::is_integral_v<T> ? 0 : 1e-5), "a sum over a matrix");
  const std::string peer = "permutation iterator";
  bench::report("thrust::transform over our iterator, " + m.name(), peer, times[0], times[1],
                target);
  bench::report("thrust::reduce over our iterator, " + m.name(), peer, times[2], times[3], target);
  bench::report("transform, " + m.name(), peer, times[0], times[6], bench::no_target);
  bench::report("copy, " + m.name(), "cudaMemcpy2D", times[4], times[5], bench::no_target);
}

void flat_bytes() {
  matrices<unsigned char> m(32001);
  const auto from = bytes_in(m.from).first(m.from.size());
  const auto to = bytes_in(m.to).first(m.from.size());
  const auto [flat, transformed] = bench::race(
      {9, 1}, [&] { m.copy_flat(to.size()); }, [&] { gc::transform(from, to, brighten{}); });
  bench::verify(to.back() == brighten{}(static_cast<unsigned char>(from.back())), "flat bytes");
  bench::report("transform, contiguous bytes", "flat copy", flat, transformed, 0.9);
}

void transpose() {
  matrices<float> m(16001);
  gc::pitched_matrix<float> turned(m.from.cols(), m.from.rows(), gc::no_init);
  const auto [flat, transposed] = bench::race(
      {9, 1}, [&] { m.copy_flat(turned.size()); }, [&] { gc::transpose(m.from, turned); });
  bench::verify(turned == m.from.view().transposed(), "transpose");
  bench::report("transpose, " + m.name(), "flat copy", flat, transposed, 0.8);
}

const bench::group pitched("pitched", [] {
  move_cells<unsigned char>();
  move_cells<cell<unsigned char, 3>>();
  move_cells<float>();
  move_cells<double>();
  move_cells<cell<float, 3>>();
  flat_bytes();
  transpose();
});

const bench::group pitched_iterator("pitched_iterator", [] {
  against_other_routes<unsigned char>(32001, 1.4);
  against_other_routes<float>(16001, 1.15);
  against_other_routes<float>(101, 1);
});

}  // namespace
