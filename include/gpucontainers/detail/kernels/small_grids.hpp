// Reading grids with no branch for each cell.
//
// A grid's iterator chooses for each cell between 32-bit and 64-bit arithmetic, and no load can be
// in flight across that branch. So a kernel may ask once whether its grids are small, and then read
// them through iterators that take it for granted.
#pragma once

#include <gpucontainers/detail/core/iterators/indexed_iterator.hpp>

#include <thrust/iterator/zip_iterator.h>

#include <cuda/std/tuple>

GPUCONTAINERS_DETAIL_BEGIN

template <class Cells>
struct small_cells : Cells {
  GPUCONTAINERS_HOST_DEVICE typename Cells::base_iterator::reference operator()(
      std::ptrdiff_t index) const noexcept {
    return this->at_offset(this->steps.small_offset_of(static_cast<std::size_t>(index)));
  }
};

/// What is neither a grid nor a zip stays as it is.
template <class It, bool IsGrid = is_grid_iterator<It>>
struct grids_under {
  static constexpr bool exist = false;

  GPUCONTAINERS_DETAIL_KERNEL_CODE static bool are_small(const It& /*at*/) { return true; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static It as_small(const It& at) { return at; }
};

template <class It>
struct grids_under<It, true> {
  static constexpr bool exist = true;

  GPUCONTAINERS_DETAIL_KERNEL_CODE static bool are_small(const It& at) {
    return at.source().steps.is_within_4_gib();
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static auto as_small(const It& at) {
    using cells = small_cells<remove_cvref_t<decltype(at.source())>>;
    return indexed_iterator<cells>(cells{at.source()}) + at.index();
  }
};

template <template <class...> class Tuple, class... Its>
struct grids_under<thrust::zip_iterator<Tuple<Its...>>, false> {
  using zip = thrust::zip_iterator<Tuple<Its...>>;
  static constexpr bool exist = (grids_under<Its>::exist || ...);

  GPUCONTAINERS_DETAIL_KERNEL_CODE static bool are_small(const zip& at) {
    return cuda::std::apply(
        [](const Its&... parts) { return (grids_under<Its>::are_small(parts) && ...); },
        at.get_iterator_tuple());
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static auto as_small(const zip& at) {
    return cuda::std::apply(
        [](const Its&... parts) {
          return thrust::make_zip_iterator(
              cuda::std::make_tuple(grids_under<Its>::as_small(parts)...));
        },
        at.get_iterator_tuple());
  }
};

GPUCONTAINERS_DETAIL_END
