// `thrust::copy` between a device grid and a host range. Thrust moves only contiguous ranges in
// bulk, and would take these through temporaries on both sides.
#pragma once

#include <gpucontainers/algorithm/detail/copy_range.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

#include <thrust/copy.h>

namespace gpucontainers::detail {

template <class Grid, class Host>
inline constexpr bool is_grid_and_host_run =
    is_grid_iterator<Grid>&& iterator_space<Grid> ==
    memory_space::device&& is_byte_run_of<Host, value_type_of<Grid>>;

/// Blocks, on the default stream, as Thrust's does.
template <class From, class To>
To copy_for_thrust(const From& from, std::ptrdiff_t count, const To& to) {
  if (count <= 0) return to;
  const auto length = static_cast<std::size_t>(count);
  copy_range<this_build>(queue{}, length, from, to);
  return advanced(to, length);
}

// Thrust finds these by argument-dependent look-up, and prefers them to its own, which take any
// iterator. It passes `both_systems` in a call with no policy between the two sides.
template <class Source>
using grid_at = indexed_iterator<Source>;
template <class A, class B>
using both_systems = thrust::cuda_cub::cross_system<A, B>;

template <class A, class B, class Source, class To,
          require_per_compiler<is_grid_and_host_run<grid_at<Source>, To>> = nullptr>
To copy(both_systems<A, B> /*systems*/, grid_at<Source> first, grid_at<Source> last, To to) {
  return copy_for_thrust(first, last - first, to);
}

template <class A, class B, class From, class Source,
          require_per_compiler<is_grid_and_host_run<grid_at<Source>, From>> = nullptr>
grid_at<Source> copy(both_systems<A, B> /*systems*/, From first, From last, grid_at<Source> to) {
  return copy_for_thrust(first, last - first, to);
}

template <class A, class B, class Source, class Size, class To,
          require_per_compiler<is_grid_and_host_run<grid_at<Source>, To>> = nullptr>
To copy_n(both_systems<A, B> /*systems*/, grid_at<Source> first, Size count, To to) {
  return copy_for_thrust(first, static_cast<std::ptrdiff_t>(count), to);
}

template <class A, class B, class From, class Size, class Source,
          require_per_compiler<is_grid_and_host_run<grid_at<Source>, From>> = nullptr>
grid_at<Source> copy_n(both_systems<A, B> /*systems*/, From first, Size count, grid_at<Source> to) {
  return copy_for_thrust(first, static_cast<std::ptrdiff_t>(count), to);
}

}  // namespace gpucontainers::detail

#endif
