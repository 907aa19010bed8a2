// The threads that run a loop body in step: a warp on a GPU, and one on the host back end. All of
// them must make each call.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cstddef>
#include <cuda/std/bit>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <cub/util_ptx.cuh>
#endif

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// A thread that works alone.
struct one_lane {
  static constexpr unsigned size = 1;

  GPUCONTAINERS_DETAIL_KERNEL_CODE static unsigned lane() { return 0; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static unsigned ballot(bool vote) { return vote ? 1 : 0; }
  template <class T>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static T shuffle(const T& value, unsigned /*from*/) {
    return value;
  }
};

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

struct warp {
  static constexpr unsigned size = 32;

  __device__ static unsigned lane() { return threadIdx.x % size; }
  /// A bit for each lane that says yes.
  __device__ static unsigned ballot(bool vote) { return __ballot_sync(~0U, vote); }
  /// The `value` of lane `from`, modulo the size.
  template <class T>
  __device__ static T shuffle(const T& value, unsigned from) {
    return cub::ShuffleIndex<size>(value, static_cast<int>(from), ~0U);
  }
};

#else

using warp = one_lane;

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD

/// How many of the indices below `count` pass a test that the first few pass and the rest fail. In
/// each round, each lane tries another.
template <class Warp, class Test>
GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t partition_point_by(std::size_t count,
                                                                const Test& passes) {
  std::size_t low = 0;
  for (std::size_t high = count; low < high;) {
    const auto probe = [from = low, span = high - low](unsigned lane) {
      return from + span * (lane + 1) / (Warp::size + 1);
    };
    const auto passed =
        static_cast<unsigned>(cuda::std::popcount(Warp::ballot(passes(probe(Warp::lane())))));
    if (passed != 0) low = probe(passed - 1) + 1;
    if (passed != Warp::size) high = probe(passed);
  }
  return low;
}

/// The same by one thread, of the `elements` themselves.
template <class Elements, class Size, class Test>
GPUCONTAINERS_DETAIL_KERNEL_CODE Size count_preceding(Elements elements, Size count,
                                                      const Test& passes) {
  Size passed = 0;
  for (; count != 0; count /= 2) {
    if (passes(elements[passed + count / 2])) passed += count - count / 2;
  }
  return passed;
}

/// The indices that a bisection has still to decide.
struct undecided {
  std::size_t first;
  std::size_t count;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t middle() const {
    return first + count / 2;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void halve(bool middle_passes) {
    if (count == 0) return;
    if (middle_passes) first = middle() + 1;
    count = (middle_passes ? count - 1 : count) / 2;
  }
};

/// A slower `partition_point_by` that follows the very path of Thrust's bisection, and so agrees
/// with that where some indices break the rule, as NaNs at the end of sorted numbers do. In each
/// round the lanes try all the middles that the next five steps could reach: lane 0 the first, and
/// lanes `2k + 1` and `2k + 2` those that follow if lane `k` fails or passes.
template <class Warp, class Test>
GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t bisect_by(std::size_t count, const Test& passes) {
  constexpr unsigned middles = Warp::size == 1 ? 1 : Warp::size - 1;
  // The bits below the highest are the outcomes that lead to this lane's middle.
  const unsigned path = Warp::lane() + 1;
  undecided left{0, count};
  while (left.count != 0) {
    undecided own = left;
    for (unsigned bit = Warp::size / 4; bit != 0; bit /= 2) {
      if (path >= 2 * bit) own.halve((path & bit) != 0);
    }
    const unsigned passed = Warp::ballot(path <= middles && own.count != 0 && passes(own.middle()));
    for (unsigned lane = 0, reach = 1; reach <= middles; reach *= 2) {
      const unsigned outcome = passed >> lane & 1U;
      left.halve(outcome != 0);
      lane = 2 * lane + 1 + outcome;
    }
  }
  return left.first;
}

GPUCONTAINERS_DETAIL_END
