// One value in memory that a kernel can use.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/kernels/faults.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A trivially copyable view of a `device_scalar`, or of one element. It carries the container's
/// stream, and is a range of one. No member throws or waits, though its reference does on the host,
/// where a read throws as the scalar's `value()` does.
///
///     __global__ void scale(device_span<float> v, scalar_view<const float> by) {
///       v[threadIdx.x] *= *by;
///     }
template <class T>
class scalar_view : public detail::policy_source<scalar_view<T>> {
  using slot_type =
      std::conditional_t<std::is_const_v<T>, const detail::fault_bytes, detail::fault_bytes>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using iterator = detail::vector_iterator<T, memory_space::device>;
  using reference = detail::view_element<T, memory_space::device>;

  /// Views nothing.
  scalar_view() = default;

  /// Views the element at `position`.
  GPUCONTAINERS_HOST_DEVICE explicit scalar_view(const iterator& position) noexcept
      : position_(position) {}

  /// For `device_scalar`.
  GPUCONTAINERS_HOST_DEVICE scalar_view(const iterator& position, slot_type* kept) noexcept
      : position_(position), fault_(kept) {}

  /// Adds const.
  template <class U, detail::require<detail::adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE scalar_view(const scalar_view<U>& other) noexcept
      : position_(other.begin()), fault_(gpucontainers_fault_of(other)) {}

#ifndef __CUDACC_RTC__
  /// A `device_scalar`, and throws as its `view()` does. A temporary one does not convert, since
  /// the view would dangle.
  template <class Scalar,
            detail::require<std::is_convertible_v<detail::view_of<Scalar>, scalar_view>> = 0>
  scalar_view(Scalar& scalar) : scalar_view(scalar.view()) {}
  template <class Scalar,
            detail::require<std::is_convertible_v<detail::view_of<Scalar>, scalar_view>> = 0>
  scalar_view(const Scalar&&) = delete;
#endif

  GPUCONTAINERS_HOST_DEVICE reference operator*() const noexcept(!detail::is_checked) {
    return *position_;
  }
  GPUCONTAINERS_HOST_DEVICE const iterator& operator->() const noexcept { return position_; }

  /// The value as a plain `T&`, for atomics in a kernel.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T& raw() const noexcept(!detail::is_checked) {
    detail::check_stamp_of(position_);
    return *data().get();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_ptr<T> data() const noexcept {
    return position_.base();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return gpucontainers_stream_of(position_).stream();
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept { return position_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const noexcept { return position_ + 1; }

 private:
  /// Null for an element of a plain range.
  GPUCONTAINERS_HOST_DEVICE friend slot_type* gpucontainers_fault_of(
      const scalar_view& self) noexcept {
    return self.fault_;
  }

  iterator position_;
  slot_type* fault_ = nullptr;
  GPUCONTAINERS_DETAIL_MARK(gpucontainers_stream_of(position_).mark(detail::raw_address(position_),
                                                                    1))
};

GPUCONTAINERS_NAMESPACE_END
