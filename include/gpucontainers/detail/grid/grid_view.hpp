// Views of matrices and volumes, and of their slices.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/grid/pitched_iterator.hpp>
#include <gpucontainers/detail/grid/raw_grid_view.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/grid/copy_cells.hpp>
#include <gpucontainers/detail/grid/foreign_layout.hpp>

#include <stdexcept>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN
#ifndef __CUDACC_RTC__
namespace detail {

template <class T, int Rank>
void accept_pageable_cells(const grid_iterator<T, Rank, memory_space::pageable>&);
template <class Grid>
using pageable_grid = decltype(detail::accept_pageable_cells(std::declval<Grid&>().begin()));

template <class T, memory_space Space>
basic_span<T, Space> span_like(const vector_iterator<T, Space>&);
template <class Range>
using span_of = decltype(detail::span_like(std::declval<Range&>().begin()));

}  // namespace detail
#endif

/// A trivially copyable view of cells in 1, 2 or 3 dimensions. With `DenseRows`, the cells of a row
/// lie side by side. It carries its container's stream and stays valid as long as that one's
/// iterators do.
///
/// No member waits, though a device reference does. `at` and the slices throw `std::out_of_range`,
/// and in device code trap. In checked mode so does any access to a cell.
///
///     __global__ void clear(matrix_view<float> m) { m(blockIdx.x, threadIdx.x) = 0; }
template <class T, int Rank, memory_space Space, bool DenseRows>
class grid_view : public detail::policy_source<grid_view<T, Rank, Space, DenseRows>> {
  template <int Wanted, int Actual>
  using if_rank = detail::require<Wanted == Actual>;
  template <class... Index>
  using if_indices = detail::require<sizeof...(Index) == Rank &&
                                     (std::is_convertible_v<Index, std::size_t> && ...)>;
  template <class U, memory_space From, bool FromDense>
  static constexpr bool accepts = detail::adds_qualifiers<U, T> &&
                                  (FromDense || !DenseRows) && detail::is_viewable_as<From, Space>;

  using origin = detail::vector_iterator<T, Space>;

 public:
  static constexpr int rank = Rank;
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using iterator = detail::grid_iterator<T, Rank, Space>;
  using pointer = detail::space_pointer<T, Space>;
  using reference = detail::view_element<T, Space>;

  /// Empty.
  GPUCONTAINERS_HOST_DEVICE grid_view() noexcept {
    for (int axis = 0; axis < Rank; ++axis) shape_.extent[slot(axis)] = 0;
  }

  /// For the library's containers.
  GPUCONTAINERS_HOST_DEVICE grid_view(const origin& first, const detail::box& shape) noexcept
      : first_(first), shape_(shape) {}

  /// Adds const, forgets that rows are dense, or views pinned or managed memory as a kernel does.
  template <class U, memory_space From, bool FromDense,
            detail::require<accepts<U, From, FromDense>> = 0>
  GPUCONTAINERS_HOST_DEVICE grid_view(const grid_view<U, Rank, From, FromDense>& other) noexcept
      : first_(detail::viewed_in<Space>(other.first_)), shape_(other.shape_) {}

#ifndef __CUDACC_RTC__
  /// Wraps foreign rows that are `pitch` bytes apart, on the default stream. Throws
  /// `std::invalid_argument` if they would overlap or be misaligned, and `std::length_error`.
  template <int R = Rank, if_rank<2, R> = 0>
  explicit grid_view(T* first, size_type rows, size_type cols, size_type pitch)
      : grid_view({first, detail::bound_stream{}},
                  detail::checked_layout<T>({{1, rows, cols}, {0, pitch, sizeof(T)}})) {}

  /// Wraps foreign planes that are `plane_pitch` bytes apart. Throws as the form for rows does.
  template <int R = Rank, if_rank<3, R> = 0>
  explicit grid_view(T* first, size_type planes, size_type rows, size_type cols, size_type pitch,
                     size_type plane_pitch)
      : grid_view(
            {first, detail::bound_stream{}},
            detail::checked_layout<T>({{planes, rows, cols}, {plane_pitch, pitch, sizeof(T)}})) {}

  /// Either of the above, for memory whose work is on `stream`.
  template <class... Size,
            detail::require<sizeof...(Size) == std::size_t{2} * Rank - 1 && (Rank > 1)> = 0>
  explicit grid_view(stream_ref stream, T* first, Size... sizes)
      : grid_view(first, static_cast<size_type>(sizes)...) {
    first_ = {first, detail::bound_stream::ordered_on(stream)};
  }

  /// Rows or planes as above, from a fancy pointer, on the default stream.
  template <class Pointer, class... Size,
            detail::require<std::is_class_v<Pointer> && std::is_convertible_v<Pointer, pointer> &&
                            sizeof...(Size) == std::size_t{2} * Rank - 1 && (Rank > 1)> = 0>
  explicit grid_view(const Pointer& first, Size... sizes)
      : grid_view(detail::raw_address(pointer(first)), static_cast<size_type>(sizes)...) {}

  /// The same, for memory whose work is on `stream`.
  template <class Pointer, class... Size,
            detail::require<std::is_class_v<Pointer> && std::is_convertible_v<Pointer, pointer> &&
                            sizeof...(Size) == std::size_t{2} * Rank - 1 && (Rank > 1)> = 0>
  explicit grid_view(stream_ref stream, const Pointer& first, Size... sizes)
      : grid_view(stream, detail::raw_address(pointer(first)), sizes...) {}

  /// A vector or a span as `rows, cols` or `planes, rows, cols`, with no padding, on its stream.
  /// Throws `std::invalid_argument` unless it has just so many elements, and `std::length_error`.
  template <class... Size, if_indices<Size...> = 0, detail::require<(sizeof...(Size) > 1)> = 0>
  explicit grid_view(basic_span<T, Space> cells, Size... extents)
      : grid_view(cells.begin(),
                  detail::dense_layout<T>(cells.size(), static_cast<size_type>(extents)...)) {}

  /// A whole container. A temporary one does not convert, since the view would dangle.
  template <class Container,
            detail::require<std::is_convertible_v<detail::view_of<Container>, grid_view>> = 0>
  grid_view(Container& container) noexcept : grid_view(container.view()) {}
  template <class Container,
            detail::require<std::is_convertible_v<detail::view_of<Container>, grid_view>> = 0>
  grid_view(const Container&&) = delete;

  template <class Grid, detail::require<Space == memory_space::device &&
                                        detail::is_detected<detail::pageable_grid, Grid>> = 0>
  grid_view(Grid&& grid,  // NOLINT(bugprone-forwarding-reference-overload)
            detail::a_kernel_cannot_reach_host_memory_so_copy_it_to_a_device_container = {}) =
      delete;
#endif

  /// The number of cells along an axis, counted from the outermost.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type extent(int axis) const noexcept {
    return shape_.extent[slot(axis)];
  }
  /// The bytes between neighbours along an axis.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type stride(int axis) const noexcept {
    return shape_.stride[slot(axis)];
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type planes() const noexcept {
    return shape_.extent[0];
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type rows() const noexcept {
    return shape_.extent[1];
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type cols() const noexcept {
    return shape_.extent[2];
  }
  /// The bytes from one row to the next.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type pitch() const noexcept {
    return shape_.stride[1];
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept { return shape_.size(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size() == 0; }
  /// The first cell.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE pointer data() const noexcept { return first_.base(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return gpucontainers_stream_of(first_).stream();
  }

  /// Row-major, skipping the padding.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept {
    return {first_, shape_};
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const noexcept {
    return begin() + static_cast<std::ptrdiff_t>(size());
  }

  /// `view(row, col)`, or one index for each axis of another rank.
  template <class... Index, if_indices<Index...> = 0>
  GPUCONTAINERS_HOST_DEVICE reference operator()(Index... indices) const
      noexcept(!detail::is_checked) {
    return static_cast<reference>(*first_.moved_to(&raw(indices...)));
  }
  template <int R = Rank, if_rank<1, R> = 0>
  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) const
      noexcept(!detail::is_checked) {
    return (*this)(index);
  }
  template <class... Index, if_indices<Index...> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE reference at(Index... indices) const {
    check_indices(indices...);
    return (*this)(indices...);
  }
  /// A cell as a plain `T&`, for member access and atomics in a kernel.
  template <class... Index, if_indices<Index...> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T& raw(Index... indices) const
      noexcept(!detail::is_checked) {
    return raw()(indices...);
  }
  /// All the cells as plain `T&`, with no stream.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE raw_grid_view<T, Rank, DenseRows> raw() const
      noexcept(!detail::is_checked) {
    detail::check_stamp_of(first_);
    return {detail::raw_address(first_), shape_};
  }

  /// A span if rows are dense, else a `strided_view`.
  template <int R = Rank, if_rank<2, R> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto row(size_type index) const {
    const auto line = slice<0>(index);
    if constexpr (DenseRows) {
      return basic_span<T, Space>(line.first_, cols());
    } else {
      return line;
    }
  }
  template <int R = Rank, if_rank<2, R> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto col(size_type index) const {
    return slice<1>(index);
  }
  /// The main diagonal, or the one that starts `offset` columns to the right, or for a negative
  /// `offset` that many rows down.
  template <int R = Rank, if_rank<2, R> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE grid_view<T, 1, Space, false> diagonal(
      std::ptrdiff_t offset = 0) const {
    const size_type down = offset < 0 ? 0 - static_cast<size_type>(offset) : 0;
    const size_type right = offset > 0 ? static_cast<size_type>(offset) : 0;
    const grid_view corner =
        block(down, right, down < rows() ? rows() - down : 0, right < cols() ? cols() - right : 0);
    const size_type length = corner.rows() < corner.cols() ? corner.rows() : corner.cols();
    return {corner.first_, {{1, 1, length}, {0, 0, stride(0) + stride(1)}}};
  }
  /// The same cells with rows and columns exchanged.
  template <int R = Rank, if_rank<2, R> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE grid_view<T, 2, Space, false> transposed()
      const noexcept {
    return {first_, {{1, cols(), rows()}, {0, stride(1), stride(0)}}};
  }
  /// The matrix at `index` along `Axis`: 0 for planes, 1 for rows, 2 for columns.
  template <int Axis = 0, int R = Rank, if_rank<3, R> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto plane(size_type index) const {
    return slice<Axis>(index);
  }
  /// `block(row, col, rows, cols)`: the first index along each axis, then the count along each.
  template <class... Size, detail::require<sizeof...(Size) == std::size_t{2} * Rank> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE grid_view block(Size... sizes) const {
    const size_type numbers[] = {static_cast<size_type>(sizes)...};
    detail::box part = shape_;
    size_type offset = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      detail::check_slice_anywhere(numbers[axis], numbers[Rank + axis], extent(axis), named(axis));
      part.extent[slot(axis)] = numbers[Rank + axis];
      offset += numbers[axis] * stride(axis);
    }
    return {moved_by(part.size() == 0 ? 0 : offset), part};
  }

 private:
  template <class, int, memory_space, bool>
  friend class grid_view;

  GPUCONTAINERS_HOST_DEVICE static constexpr int slot(int axis) noexcept { return 3 - Rank + axis; }
  /// For `axis_name`.
  GPUCONTAINERS_HOST_DEVICE static constexpr int named(int axis) noexcept {
    return Rank == 1 ? 3 : slot(axis);
  }

  template <class... Index>
  GPUCONTAINERS_HOST_DEVICE void check_indices(Index... indices) const {
    int axis = 0;
    ((detail::check_index_anywhere(static_cast<size_type>(indices), extent(axis), named(axis)),
      ++axis),
     ...);
  }

  GPUCONTAINERS_HOST_DEVICE origin moved_by(size_type bytes) const noexcept {
    return {detail::add_bytes(detail::raw_address(first_), bytes), gpucontainers_stream_of(first_)};
  }

  template <int Axis>
  GPUCONTAINERS_HOST_DEVICE auto slice(size_type index) const {
    static_assert(0 <= Axis && Axis < Rank, "gpucontainers: a volume's axes are 0, 1 and 2");
    detail::check_index_anywhere(index, extent(Axis), named(Axis));
    detail::box part = shape_;
    for (int i = slot(Axis); i >= 0; --i) {
      part.extent[i] = i > 0 ? shape_.extent[i - 1] : 1;
      part.stride[i] = i > 0 ? shape_.stride[i - 1] : 0;
    }
    return grid_view<T, Rank - 1, Space, (DenseRows && Axis != Rank - 1)>(
        moved_by(part.size() == 0 ? 0 : index * stride(Axis)), part);
  }

  origin first_;
  detail::box shape_;
  GPUCONTAINERS_DETAIL_MARK(detail::mark_of_cells(first_, shape_))
};

#ifndef __CUDACC_RTC__
/// From C++20 this lets `matrix_view(v, rows, cols)` find its element type.
template <class Range, class... Size, detail::require<(sizeof...(Size) > 1)> = 0,
          class Span = detail::span_of<Range>>
grid_view(Range&&, Size...)
    -> grid_view<typename Span::element_type, sizeof...(Size), memory_space::device, true>;
#endif

/// A view of a matrix or of a block of one.
template <class T, memory_space Space = memory_space::device>
using matrix_view = grid_view<T, 2, Space, true>;

/// A view of a volume or of a block of one.
template <class T, memory_space Space = memory_space::device>
using volume_view = grid_view<T, 3, Space, true>;

/// A column or a diagonal.
template <class T, memory_space Space = memory_space::device>
using strided_view = grid_view<T, 1, Space, false>;

/// A transposed matrix, or a volume's plane along its last axis.
template <class T, memory_space Space = memory_space::device>
using strided_matrix_view = grid_view<T, 2, Space, false>;

GPUCONTAINERS_NAMESPACE_END

#ifdef __cpp_lib_ranges
template <class T, int Rank, gpucontainers::memory_space Space, bool DenseRows>
inline constexpr bool
    std::ranges::enable_borrowed_range<gpucontainers::grid_view<T, Rank, Space, DenseRows>> = true;
#endif
