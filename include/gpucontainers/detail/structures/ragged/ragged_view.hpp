// What a kernel sees of a `ragged_vector`.
#pragma once

#include <gpucontainers/detail/core/span.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A trivially copyable view of rows of any length. It carries the vector's stream, and stays valid
/// until the vector's rows change. Only `row` and `[]` wait or throw.
///
///     __global__ void degrees(ragged_view<const int> graph, device_span<int> out) {
///       out[threadIdx.x] = graph.row(threadIdx.x).size();
///     }
template <class T, class Offset = int>
class ragged_view : public detail::policy_source<ragged_view<T, Offset>> {
 public:
  using element_type = T;
  using offset_type = Offset;
  using size_type = std::size_t;

  /// No rows.
  ragged_view() = default;

  /// Wraps values and offsets, which it trusts to rise from zero to at most the number of values.
  GPUCONTAINERS_HOST_DEVICE ragged_view(const device_span<T>& values,
                                        const device_span<const Offset>& offsets) noexcept
      : values_(values), offsets_(offsets) {}

  /// Adds const.
  template <class U, detail::require<detail::adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE ragged_view(const ragged_view<U, Offset>& other) noexcept
      : values_(other.values()), offsets_(other.offsets()) {}

#ifndef __CUDACC_RTC__
  /// A `ragged_vector`. A temporary one does not convert, since the view would dangle.
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, ragged_view>> = 0>
  ragged_view(Vector& vector) noexcept : ragged_view(vector.view()) {}
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, ragged_view>> = 0>
  ragged_view(const Vector&&) = delete;
#endif

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type rows() const noexcept {
    return offsets_.empty() ? 0 : offsets_.size() - 1;
  }
  /// The same as `rows()`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept { return rows(); }
  /// Whether there are no rows.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return rows() == 0; }
  /// All the rows, end to end. If their sizes are on the device, the spare capacity follows them.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<T> values() const noexcept { return values_; }
  /// Where each row starts, and where the last ends.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<const Offset> offsets() const noexcept {
    return offsets_;
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return values_.stream();
  }

  /// On the host it waits for the stream, and throws `std::out_of_range` and `cuda_error`. In a
  /// kernel a bad index traps.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<T> row(size_type index) const {
    detail::check_index_anywhere(index, rows());
    const Offset first = offsets_[index];
    const Offset last = offsets_[index + 1];
    return {values_.begin() + static_cast<std::ptrdiff_t>(first),
            static_cast<size_type>(last - first)};
  }
  /// As `row`.
  GPUCONTAINERS_HOST_DEVICE device_span<T> operator[](size_type index) const { return row(index); }

 private:
  device_span<T> values_;
  device_span<const Offset> offsets_;
};

namespace detail {

template <class Rows>
using ragged_element = typename decltype(std::declval<Rows&>().values())::element_type;

/// The view of a `ragged_vector`, or such a view as it is.
template <class Rows>
using ragged_view_of = ragged_view<ragged_element<Rows>, typename Rows::offset_type>;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
