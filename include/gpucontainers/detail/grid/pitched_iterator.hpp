// A flat iterator over a strided region, in row-major order, skipping the padding.
#pragma once

#include <gpucontainers/detail/core/iterators/divider.hpp>
#include <gpucontainers/detail/core/iterators/indexed_iterator.hpp>
#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>
#include <gpucontainers/memory/pitched_ptr.hpp>

#ifndef __CUDACC_RTC__
#include <algorithm>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// Planes, rows and columns, and the bytes between neighbours along each. A region of lower rank
/// has extents of one in front.
struct box {
  std::size_t extent[3] = {1, 1, 0};
  std::size_t stride[3] = {0, 0, 0};

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t size() const noexcept {
    return extent[0] * extent[1] * extent[2];
  }
};

/// For checked mode. A mark has two axes, so it stands for the first plane of a volume, and for the
/// first row of a matrix with no dense axis.
template <class T, memory_space Space>
GPUCONTAINERS_HOST_DEVICE view_mark mark_of_cells(const vector_iterator<T, Space>& first,
                                                  const box& shape) noexcept {
  const int dense = shape.stride[2] == sizeof(T) ? 2 : shape.stride[1] == sizeof(T) ? 1 : 0;
  const int other = dense == 2 ? 1 : 2;
  return gpucontainers_stream_of(first).mark(detail::raw_address(first),
                                             shape.size() == 0 ? 0
                                             : dense != 0      ? shape.extent[dense]
                                                               : 1,
                                             shape.extent[other], shape.stride[other]);
}

/// Turns a row-major index into bytes by adding the padding of each completed row and plane, which
/// needs quotients but no remainders. This is most of the work of a Thrust algorithm over bytes.
template <int Rank>
class cell_offsets {
 public:
  cell_offsets() = default;

  GPUCONTAINERS_HOST_DEVICE explicit cell_offsets(const box& shape) noexcept
      : step_(shape.stride[2]),
        row_padding_(Rank >= 2 ? shape.stride[1] - shape.extent[2] * shape.stride[2] : 0),
        plane_padding_(Rank == 3 ? shape.stride[0] - shape.extent[1] * shape.stride[1] : 0),
        is_short_((shape.size() | step_ | row_padding_ | plane_padding_) <= INT32_MAX) {
    if constexpr (Rank >= 2) per_row_ = divider(shape.extent[2]);
    if constexpr (Rank == 3) per_plane_ = divider(shape.extent[1]);
    is_within_4_gib_ = is_short_ && sum<std::size_t>(shape.size()) <= UINT32_MAX;
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t offset_of(std::size_t cell) const noexcept {
    return is_short_ ? sum<std::size_t>(static_cast<std::uint32_t>(cell)) : sum<std::size_t>(cell);
  }

  /// The same, quicker in a region under 4 GiB and slower in a larger one of under 2^31 cells.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t offset_of_byte(
      std::size_t cell) const noexcept {
    return is_within_4_gib_ ? small_offset_of(cell) : sum<std::size_t>(cell);
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool is_within_4_gib() const noexcept {
    return is_within_4_gib_;
  }
  /// Only for such a region.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::uint32_t small_offset_of(
      std::size_t cell) const noexcept {
    return sum<std::uint32_t>(static_cast<std::uint32_t>(cell));
  }

 private:
  template <class Offset, class Word>
  GPUCONTAINERS_HOST_DEVICE Offset sum(Word cell) const noexcept {
    Offset offset = Offset{cell} * static_cast<Word>(step_);
    if constexpr (Rank >= 2) {
      const Word row = divide(cell, per_row_);
      offset += Offset{row} * static_cast<Word>(row_padding_);
      if constexpr (Rank == 3)
        offset += Offset{divide(row, per_plane_)} * static_cast<Word>(plane_padding_);
    }
    return offset;
  }

  GPUCONTAINERS_HOST_DEVICE static std::uint32_t divide(std::uint32_t value,
                                                        const divider& by) noexcept {
    return by.short_quotient(value);
  }
  GPUCONTAINERS_HOST_DEVICE static std::size_t divide(std::size_t value,
                                                      const divider& by) noexcept {
    return by.quotient(value);
  }

  std::size_t step_ = 0;
  std::size_t row_padding_ = 0;
  std::size_t plane_padding_ = 0;
  bool is_short_ = true;
  bool is_within_4_gib_ = true;
  divider per_row_;
  divider per_plane_;
};

template <class T, int Rank, memory_space Space>
struct grid_cells {
  using base_iterator = vector_iterator<T, Space>;

  grid_cells() = default;

  GPUCONTAINERS_HOST_DEVICE grid_cells(const base_iterator& origin, const box& region) noexcept
      : first(origin), shape(region), steps(region) {}

  /// Rows of `cols` elements, as many as the index reaches.
  template <class Size, require<std::is_integral_v<Size>> = 0>
  GPUCONTAINERS_HOST_DEVICE grid_cells(pitched_ptr<T> rows, Size cols) noexcept
      : grid_cells({rows.get(), bound_stream{}},
                   endless_rows(static_cast<std::size_t>(cols), rows.pitch())) {}

  template <class U, require<adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE grid_cells(const grid_cells<U, Rank, Space>& other) noexcept
      : first(other.first), shape(other.shape), steps(other.steps) {}

  GPUCONTAINERS_HOST_DEVICE typename base_iterator::reference operator()(std::ptrdiff_t index) const
      noexcept(!is_checked) {
    const auto cell = static_cast<std::size_t>(index);
    return at_offset(sizeof(T) == 1 ? steps.offset_of_byte(cell) : steps.offset_of(cell));
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE typename base_iterator::reference at_offset(
      std::size_t offset) const noexcept(!is_checked) {
    return *first.moved_to(detail::add_bytes(detail::raw_address(first), offset));
  }

  GPUCONTAINERS_HOST_DEVICE static box endless_rows(std::size_t cols, std::size_t pitch) noexcept {
    return {{1, cols == 0 ? 0 : max_elements<T> / cols, cols}, {0, pitch, sizeof(T)}};
  }

  base_iterator first;
  box shape;
  cell_offsets<Rank> steps;
};

template <class T, int Rank, memory_space Space>
using grid_iterator = indexed_iterator<grid_cells<T, Rank, Space>>;

template <class T, int Rank, memory_space Space>
inline constexpr bool is_grid_iterator<grid_iterator<T, Rank, Space>> = true;

template <class T, int Rank, memory_space Space>
inline constexpr int rank_of<grid_iterator<T, Rank, Space>> = Rank;

}  // namespace detail

/// The iterator of a matrix or a matrix view. `pitched_iterator<T>(pitched_ptr, cols)` makes one
/// over bare rows. Two of them compare only if they come from the same view.
template <class T, memory_space Space = memory_space::device>
using pitched_iterator = detail::grid_iterator<T, 2, Space>;

GPUCONTAINERS_NAMESPACE_END
