// Ranges of numbers that go with the cells of a matrix or a volume, or of a view of one. They are
// computed on the fly and hold only its shape. Nothing here throws or waits.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/grid/pitched_iterator.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Where a cell is. In a matrix, `plane` is zero.
struct cell_position {
  std::size_t plane;
  std::size_t row;
  std::size_t col;
};

namespace detail {

struct position_at {
  divider per_row;
  divider per_plane;

  GPUCONTAINERS_HOST_DEVICE cell_position operator()(std::int64_t index) const noexcept {
    const auto cell = static_cast<std::size_t>(index);
    const std::size_t row = per_row.quotient(cell);
    return {per_plane.quotient(row), per_plane.remainder(row), per_row.remainder(cell)};
  }
};

struct row_at {
  divider per_row;

  GPUCONTAINERS_HOST_DEVICE std::int64_t operator()(std::int64_t index) const noexcept {
    return static_cast<std::int64_t>(per_row.quotient(static_cast<std::size_t>(index)));
  }
};

struct row_start {
  std::int64_t cols;

  GPUCONTAINERS_HOST_DEVICE std::int64_t operator()(std::int64_t row) const noexcept {
    return row * cols;
  }
};

template <class Function>
auto tabulated(Function function, std::size_t count) {
  return iterator_range(
      thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0), function), count);
}

template <class Grid>
using if_grid = require<is_grid_iterator<decltype(std::declval<const Grid&>().begin())>>;

}  // namespace detail

/// Each cell's `cell_position`, in the order of the grid's iterator.
template <class Grid, detail::if_grid<Grid> = 0>
auto coordinates(const Grid& grid) {
  const detail::box shape = detail::first_of(grid).source().shape;
  return detail::tabulated(
      detail::position_at{detail::divider(shape.extent[2]), detail::divider(shape.extent[1])},
      shape.size());
}

/// Each cell's row, as keys for `reduce_by_key`. A volume's rows are numbered straight through.
template <class Grid, detail::if_grid<Grid> = 0>
auto row_keys(const Grid& grid) {
  const detail::box shape = detail::first_of(grid).source().shape;
  return detail::tabulated(detail::row_at{detail::divider(shape.extent[2])}, shape.size());
}

/// Where each row starts in the grid's iterator, and where the last ends: the offsets that CUB's
/// segmented algorithms take as `begin()` and `begin() + 1`.
template <class Grid, detail::if_grid<Grid> = 0>
auto row_offsets(const Grid& grid) {
  const detail::box shape = detail::first_of(grid).source().shape;
  return detail::tabulated(detail::row_start{static_cast<std::int64_t>(shape.extent[2])},
                           shape.extent[0] * shape.extent[1] + 1);
}

GPUCONTAINERS_NAMESPACE_END
