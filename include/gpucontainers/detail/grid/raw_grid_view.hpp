// Plain views of matrices and volumes, for kernels.
#pragma once

#include <gpucontainers/detail/core/index_checks.hpp>
#include <gpucontainers/detail/grid/pitched_iterator.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Cells as plain `T&`, with no stream, for code that runs where they are: what `cuda::std::span`
/// is to a vector. A grid's `raw()` gives one, and so does `launch`. No member waits. In checked
/// mode an index out of range throws `std::out_of_range`, and in device code traps.
///
///     __global__ void count(raw_matrix_view<int> m) { atomicAdd(&m(blockIdx.x, 0), 1); }
template <class T, int Rank, bool DenseRows>
class raw_grid_view {
 public:
  static constexpr int rank = Rank;
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using reference = T&;

  /// Empty.
  GPUCONTAINERS_HOST_DEVICE raw_grid_view() noexcept {
    for (int axis = 3 - Rank; axis < 3; ++axis) shape_.extent[axis] = 0;
  }

  /// For the library's views.
  GPUCONTAINERS_HOST_DEVICE raw_grid_view(T* first, const detail::box& shape) noexcept
      : first_(first), shape_(shape) {}

  /// Adds const, or forgets that rows are dense.
  template <class U, bool FromDense,
            detail::require<detail::adds_qualifiers<U, T> && (FromDense || !DenseRows)> = 0>
  GPUCONTAINERS_HOST_DEVICE raw_grid_view(const raw_grid_view<U, Rank, FromDense>& other) noexcept
      : first_(other.first_), shape_(other.shape_) {}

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
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* data() const noexcept { return first_; }

  /// `view(row, col)`, or one index for each axis of another rank.
  template <class... Index, detail::require<sizeof...(Index) == Rank &&
                                            (std::is_convertible_v<Index, std::size_t> && ...)> = 0>
  GPUCONTAINERS_HOST_DEVICE T& operator()(Index... indices) const noexcept(!detail::is_checked) {
    int axis = 3 - Rank;
    size_type offset = 0;
    ((offset += offset_along(axis++, static_cast<size_type>(indices))), ...);
    return *detail::add_bytes(first_, offset);
  }

 private:
  template <class, int, bool>
  friend class raw_grid_view;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type offset_along(int axis, size_type index) const {
    detail::check_access(index, shape_.extent[axis], Rank == 1 ? 3 : axis);
    return index * (DenseRows && axis == 2 ? sizeof(T) : shape_.stride[axis]);
  }

  T* first_ = nullptr;
  detail::box shape_;
};

/// A plain view of a matrix or of a block of one.
template <class T>
using raw_matrix_view = raw_grid_view<T, 2, true>;

/// A plain view of a volume or of a block of one.
template <class T>
using raw_volume_view = raw_grid_view<T, 3, true>;

GPUCONTAINERS_NAMESPACE_END
