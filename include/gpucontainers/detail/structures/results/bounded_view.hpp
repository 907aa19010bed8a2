// What a kernel sees of a `bounded_vector`, or of one bounded column.
#pragma once

#include <gpucontainers/detail/structures/results/bounded_places.hpp>

#ifndef __CUDACC_RTC__
#include <new>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN

/// Elements whose size is on the device, and which cannot append: a column of a
/// `bounded_soa_vector`, or a whole `bounded_vector`. `detail::bounded_places` has the other
/// members.
template <class T>
class bounded_span : public detail::bounded_places<bounded_span<T>, device_span<T>> {
  using base = detail::bounded_places<bounded_span, device_span<T>>;

 public:
  using element_type = T;

  using base::base;

  /// Adds const, or gives up appending.
  template <class View, class U, detail::require<detail::adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE bounded_span(
      const detail::bounded_places<View, device_span<U>>& other) noexcept
      : base(other.storage(), gpucontainers_size_of(other)) {}

  /// All `capacity()` places as plain `T&`, for member access and atomics in a kernel. Never waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE cuda::std::span<T> raw() const
      noexcept(!detail::is_checked) {
    return this->storage().raw();
  }
};

/// The view of a `bounded_vector`, which can append. `detail::bounded_places` has the other
/// members.
///
///     __global__ void keep_odd(bounded_view<const int> from, bounded_view<int> to) {
///       if (threadIdx.x < from.size() && from[threadIdx.x] % 2) to.push_back(from[threadIdx.x]);
///     }
template <class T>
class bounded_view : public detail::bounded_places<bounded_view<T>, device_span<T>> {
  using base = detail::bounded_places<bounded_view, device_span<T>>;

 public:
  using element_type = T;
  /// Whether a call may give it a new size.
  static constexpr bool is_resizable = !std::is_const_v<T>;

  using base::base;

  /// Adds const, to a view or to a column.
  template <class View, class U, detail::require<std::is_same_v<const U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE bounded_view(
      const detail::bounded_places<View, device_span<U>>& other) noexcept
      : base(other.storage(), gpucontainers_size_of(other)) {}

#ifndef __CUDACC_RTC__
  /// A `bounded_vector`, and throws as its `view()` does. Never waits. A temporary one does not
  /// convert, since the view would dangle.
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, bounded_view>> = 0>
  bounded_view(Vector& vector) : bounded_view(vector.view()) {}
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, bounded_view>> = 0>
  bounded_view(const Vector&&) = delete;
#endif

  /// All `capacity()` places as plain `T&`, for member access and atomics in a kernel. Never waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE cuda::std::span<T> raw() const
      noexcept(!detail::is_checked) {
    return this->storage().raw();
  }

  /// For any device thread, from any branch; the order of the values is unspecified. False, with
  /// nothing written, once the vector is full. The host appends through the vector: on it, this is
  /// a `std::logic_error`. Never waits.
  GPUCONTAINERS_HOST_DEVICE bool push_back(const std::remove_cv_t<T>& value) const {
    static_assert(is_resizable, "gpucontainers: a const view cannot append");
    const std::size_t place = this->take_place();
    if (place >= this->capacity()) return false;
    ::new (static_cast<void*>(raw().data() + place)) T(value);
    return true;
  }
};

/// What `append_on_device` gives a kernel: the spare capacity of a vector.
///
///     __global__ void list_threads(appender<int> out) { out.push_back(threadIdx.x); }
template <class T>
using appender = bounded_view<T>;

GPUCONTAINERS_NAMESPACE_END
