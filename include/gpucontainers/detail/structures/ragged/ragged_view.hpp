// What a kernel sees of a `ragged_vector`.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/runtime/fault.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

namespace detail {

struct row_damage {
  /// The fault of the last rebuild, on the device. Null while the host knows the rows' sizes.
  const fault* kept = nullptr;
  bool is_allowed = false;
};

}  // namespace detail

template <class T, class Offset, class A>
class ragged_vector;

/// A trivially copyable view of rows of any length. It carries the vector's stream, and stays valid
/// until the vector's rows change. Only `row`, `[]` and `overflowed` wait.
///
///     __global__ void degrees(ragged_view<const int> graph, device_span<int> out) {
///       out[threadIdx.x] = graph.row(threadIdx.x).size();
///     }
template <class T, class Offset = int>
class ragged_view : public detail::sliceable<ragged_view<T, Offset>> {
 public:
  using element_type = T;
  using offset_type = Offset;
  using size_type = std::size_t;

  /// No rows.
  ragged_view() = default;

  /// Row `r` has the values from `offsets[r]` up to `offsets[r + 1]`. It trusts the offsets to
  /// rise, to at most the number of values.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE static ragged_view from_offsets(
      const device_span<const Offset>& offsets, const device_span<T>& values) noexcept {
    return {offsets, values, {}};
  }

  /// Adds const.
  template <class U, detail::require<detail::adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE ragged_view(const ragged_view<U, Offset>& other) noexcept
      : ragged_view(other.offsets_, other.values_, other.damage_) {}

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
  /// What the offsets point into. It has more than the rows' values if these are only some of the
  /// rows, or if their sizes are on the device.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<T> values() const noexcept { return values_; }
  /// Where each row starts, and where the last ends.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<const Offset> offsets() const noexcept {
    return offsets_;
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return values_.stream();
  }

  /// Whether the last rebuild left anything out. On the host it waits for the stream if the rows'
  /// sizes are on the device, and throws `cuda_error`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool overflowed() const {
    if (damage_.kept == nullptr) return false;
#ifdef __CUDA_ARCH__
    return static_cast<bool>(*damage_.kept);
#else
    const detail::named_call call = detail::not_hearing("overflowed", detail::wait_reason::result);
    return static_cast<bool>(fetch_damage());
#endif
  }

  /// On the host it is a host read, as the vector's is. In a kernel a bad index traps.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<T> row(size_type index) const {
    detail::check_index_anywhere(index, rows());
#if GPUCONTAINERS_CUDA_BACKEND && !defined(__CUDA_ARCH__)
    gpucontainers_check_damage(*this, {});
#endif
    const Offset first = offsets_[index];
    const Offset last = offsets_[index + 1];
    return {values_.begin() + static_cast<std::ptrdiff_t>(first),
            static_cast<size_type>(last - first)};
  }
  /// As `row`.
  GPUCONTAINERS_HOST_DEVICE device_span<T> operator[](size_type index) const { return row(index); }

  /// `count` rows from `offset`, with the same `values()`. Throws `std::out_of_range`; in device
  /// code it traps.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE ragged_view subspan(size_type offset,
                                                              size_type count) const {
    detail::check_slice_anywhere(offset, count, rows());
    return {offsets_.empty() ? offsets_ : offsets_.subspan(offset, count + 1), values_, damage_};
  }
  using detail::sliceable<ragged_view>::subspan;

 private:
  template <class, class>
  friend class ragged_view;
  template <class, class, class>
  friend class ragged_vector;

  GPUCONTAINERS_HOST_DEVICE ragged_view(const device_span<const Offset>& offsets,
                                        const device_span<T>& values,
                                        const detail::row_damage& damage) noexcept
      : values_(values), offsets_(offsets), damage_(damage) {}

#ifndef __CUDACC_RTC__
  [[nodiscard]] detail::fault fetch_damage() const {
    return detail::load_element(gpucontainers_stream_of(offsets_.begin()), damage_.kept);
  }

  /// What makes a call a host read.
  friend void gpucontainers_check_damage(const ragged_view& self, std::string_view label) {
    if (self.damage_.kept != nullptr && !self.damage_.is_allowed)
      detail::check_fault(self.fetch_damage(), label);
  }
#endif

  device_span<T> values_;
  device_span<const Offset> offsets_;
  detail::row_damage damage_;
};

namespace detail {

template <class Rows>
using ragged_element = typename decltype(std::declval<Rows&>().values())::element_type;

/// The view of a `ragged_vector`, or such a view as it is.
template <class Rows>
using ragged_view_of = ragged_view<ragged_element<Rows>, typename Rows::offset_type>;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
