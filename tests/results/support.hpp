// What the tests of results that stay on the device share.
#pragma once

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

#if THRUST_VERSION >= 300100
#include <cuda/iterator>
#else
#include <thrust/iterator/constant_iterator.h>
#endif

namespace test {

#if THRUST_VERSION >= 300100
using cuda::constant_iterator;
#else
using thrust::constant_iterator;
#endif

template <std::size_t StateBytes>
inline constexpr std::size_t scan_tile = std::size_t{256} *
                                         threshold::scanned_per_thread(StateBytes);

/// Around each count at which a reduction or a scan changes its way, and a few random ones.
inline std::vector<std::size_t> result_counts(unsigned seed, unsigned highest_power = 24) {
  std::vector<std::size_t> counts = counts_around<char>(
      {1, 256, scan_tile<16>, scan_tile<8>, threshold::one_block_reduced_elements, scan_tile<4>});
  std::mt19937 engine(seed);
  const unsigned most = on_gpu && !is_under_a_checker() ? highest_power : 15;
  for (unsigned power = 6; power <= most; power += 3) {
    counts.push_back((1U << power) / 2 + engine() % (1U << power) / 2);
  }
  return counts;
}

/// The values, with more room behind them that holds others.
inline gc::bounded_vector<int> bounded(gc::stream_ref stream, const ints& values) {
  gc::bounded_vector<int> result(stream, 3 * values.size() + 7000);
  gc::fill(result.view().storage(), 999);
  result.assign_range(values);
  return result;
}

template <class Action>
std::size_t needed_by(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const gc::append_overflow& error) {
    return error.needed();
  }
  return 0;
}

struct is_even {
  template <class T>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const T& value) const {
    return value % 2 == 0;
  }
};

struct is_anything {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int /*value*/) const { return true; }
};

struct larger {
  template <class T>
  GPUCONTAINERS_HOST_DEVICE T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

template <class T>
struct append_to {
  gc::bounded_view<T> to;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t value) const {
    to.push_back(static_cast<T>(value));
  }
};

}  // namespace test
