// What a kernel sees of a `bounded_vector`.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/kernels/overflow.hpp>
#include <gpucontainers/detail/structures/counters.hpp>

#ifndef __CUDACC_RTC__
#include <new>
#include <stdexcept>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN
/// A trivially copyable view whose size is on the device. It carries the vector's stream, and stays
/// valid as long as the vector's iterators do. No member throws or waits in a kernel. On the host
/// those that need the size wait for the stream and throw `cuda_error`; none reports an overflow.
///
///     __global__ void keep_odd(bounded_view<const int> from, bounded_view<int> to) {
///       if (threadIdx.x < from.size() && from[threadIdx.x] % 2) to.push_back(from[threadIdx.x]);
///     }
template <class T>
class bounded_view : public detail::policy_source<bounded_view<T>> {
  using state_type =
      std::conditional_t<std::is_const_v<T>, const detail::bounded_state, detail::bounded_state>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using iterator = typename device_span<T>::iterator;
  using reference = typename device_span<T>::reference;

  /// For `bounded_vector`.
  GPUCONTAINERS_HOST_DEVICE bounded_view(const device_span<T>& storage, state_type* state) noexcept
      : storage_(storage), state_(state) {}

  /// Adds const.
  template <class U, detail::require<detail::adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE bounded_view(const bounded_view<U>& other) noexcept
      : storage_(other.storage()), state_(gpucontainers_state_of(other)) {}

#ifndef __CUDACC_RTC__
  /// A `bounded_vector`, and throws as its `view()` does. A temporary one does not convert, since
  /// the view would dangle.
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, bounded_view>> = 0>
  bounded_view(Vector& vector) : bounded_view(vector.view()) {}
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, bounded_view>> = 0>
  bounded_view(const Vector&&) = delete;
#endif

  /// Never above the capacity. While a kernel appends, it counts elements not yet written.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const {
    detail::check_stamp_of(begin());
    const size_type counted =
        device_reference<const unsigned long long>(&state_->size, gpucontainers_stream_of(begin()));
    return counted < capacity() ? counted : capacity();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const { return size() == 0; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type capacity() const noexcept {
    return storage_.size();
  }
  /// All `capacity()` places, of which those from `size()` on are unwritten.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<T> storage() const noexcept {
    return storage_;
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return storage_.stream();
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept {
    return storage_.begin();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const {
    return begin() + static_cast<std::ptrdiff_t>(size());
  }
  /// All `capacity()` places as plain `T&`, for member access and atomics in a kernel.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE cuda::std::span<T> raw() const
      noexcept(!detail::is_checked) {
    return storage_.raw();
  }
  /// Checked mode checks the index against the size.
  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) const
      noexcept(!detail::is_checked) {
    if constexpr (detail::is_checked) detail::check_access(index, size());
    return storage_[index];
  }

  /// For any device thread, from any branch; the order of the values is unspecified. False, with
  /// nothing written, once the vector is full. The host appends through the vector: on it, this is
  /// a `std::logic_error`.
  GPUCONTAINERS_HOST_DEVICE bool push_back(const value_type& value) const {
    static_assert(!std::is_const_v<T>, "gpucontainers: a const view cannot append");
#if GPUCONTAINERS_CUDA_BACKEND && !defined(__CUDA_ARCH__)
    static_cast<void>(value);
    detail::throw_error<std::logic_error>("only a kernel appends through a bounded_view");
#else
    detail::check_stamp_of(begin());
    const unsigned long long place = detail::take_ticket(&state_->size);
    if (place >= capacity()) return detail::raise_to(&state_->needed, place + 1), false;
    ::new (static_cast<void*>(storage_.data().get() + place)) T(value);
    return true;
#endif
  }

 private:
  GPUCONTAINERS_HOST_DEVICE friend state_type* gpucontainers_state_of(
      const bounded_view& self) noexcept {
    return self.state_;
  }

#ifndef __CUDACC_RTC__
  /// Why elements are missing, if any are. Waits for the stream.
  friend detail::overflow gpucontainers_fetch_overflow(const bounded_view& self) {
    const detail::bounded_contents now = device_reference<const detail::bounded_contents>(
        self.state_, gpucontainers_stream_of(self.begin()));
    return now.loss(self.capacity());
  }
#endif

  device_span<T> storage_;
  state_type* state_;
};

/// What `append_on_device` gives a kernel: the spare capacity of a vector.
///
///     __global__ void list_threads(appender<int> out) { out.push_back(threadIdx.x); }
template <class T>
using appender = bounded_view<T>;

GPUCONTAINERS_NAMESPACE_END
