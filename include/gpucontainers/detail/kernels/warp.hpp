// The threads that run a loop body in step: a warp on a GPU, and one on the host back end. All of
// them must make each call.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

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
  /// The `value` of lane `from`.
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
GPUCONTAINERS_DETAIL_END
