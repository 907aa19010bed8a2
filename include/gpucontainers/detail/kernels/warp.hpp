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

struct warp {
  static constexpr unsigned size = 1;

  static unsigned lane() { return 0; }
  static unsigned ballot(bool vote) { return vote ? 1 : 0; }
  template <class T>
  static T shuffle(const T& value, unsigned /*from*/) {
    return value;
  }
};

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
template <class T, class Size, class Test>
GPUCONTAINERS_DETAIL_KERNEL_CODE Size count_preceding(const T* elements, Size count,
                                                      const Test& passes) {
  Size passed = 0;
  for (; count != 0; count /= 2) {
    if (passes(elements[passed + count / 2])) passed += count - count / 2;
  }
  return passed;
}

GPUCONTAINERS_DETAIL_END
