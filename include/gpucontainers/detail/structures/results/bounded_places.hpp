// What the views of bounded containers have in common.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/kernels/faults.hpp>

#ifndef __CUDACC_RTC__
#include <stdexcept>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// Where a bounded container keeps its size, and its slot as the host knows it.
struct bounded_size {
  bounded_state* state;
  fault_slot* slot;
};

/// A trivially copyable view of `Places`, a span or columns, whose size is on the device. It
/// carries the container's stream, and stays valid as long as that one's iterators do. No member
/// throws or waits in a kernel. On the host those that need the size wait for the stream, and throw
/// as the container's do.
template <class View, class Places>
class bounded_places : public policy_source<View> {
 public:
  using value_type = typename Places::value_type;
  using size_type = std::size_t;
  using iterator = typename Places::iterator;
  using reference = typename Places::reference;

  /// For the containers.
  GPUCONTAINERS_HOST_DEVICE bounded_places(const Places& places, const bounded_size& size) noexcept
      : places_(places), size_(size) {}

  /// Never above the capacity. While a kernel appends, it counts elements not yet written. On the
  /// host it waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const {
#if defined(__CUDA_ARCH__) || !GPUCONTAINERS_CUDA_BACKEND
    on().check_stamp();
    return size_.state->count(capacity());
#else
    const bounded_state now = fetch();
    detail::check_fault(now.loss(capacity()));
    return now.size < capacity() ? now.size : capacity();
#endif
  }
  /// As `size`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const { return size() == 0; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type capacity() const noexcept {
    return places_.size();
  }

  /// Whether these contents were cut short, or were computed from some that were. A kernel can end
  /// a loop on it. On the host it waits for the stream, and throws only `cuda_error`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool overflowed() const {
#ifdef __CUDA_ARCH__
    on().check_stamp();
    return static_cast<bool>(size_.state->damage(capacity()));
#else
    const named_call call = detail::not_hearing("overflowed", wait_reason::result);
    return static_cast<bool>(fetch().damage(capacity()));
#endif
  }

  /// All `capacity()` places, of which those from `size()` on are unwritten.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE Places storage() const noexcept { return places_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return places_.stream();
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept {
    return places_.begin();
  }
  /// As `size`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const {
    return begin() + static_cast<std::ptrdiff_t>(size());
  }
  /// Checked mode checks the index against the size. It may wait on the host, as a span's does.
  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) const noexcept(!is_checked) {
    if constexpr (is_checked) detail::check_access(index, size());
    return places_[index];
  }

 protected:
  /// A place for one more element, or else the capacity or more.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type take_place() const {
#if GPUCONTAINERS_CUDA_BACKEND && !defined(__CUDA_ARCH__)
    detail::throw_error<std::logic_error>("only a kernel appends through a bounded view");
#else
    on().check_stamp();
    return size_.state->take_place(capacity());
#endif
  }

 private:
  GPUCONTAINERS_HOST_DEVICE friend bounded_state* gpucontainers_state_of(
      const bounded_places& self) noexcept {
    return self.size_.state;
  }
  GPUCONTAINERS_HOST_DEVICE friend bounded_size gpucontainers_size_of(
      const bounded_places& self) noexcept {
    return self.size_;
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bound_stream on() const noexcept {
    return gpucontainers_stream_of_places(places_);
  }

#ifndef __CUDACC_RTC__
  friend void gpucontainers_check_fault(const bounded_places& self) {
    detail::check_fault(self.fetch().loss(self.capacity()));
  }

  [[nodiscard]] bounded_state fetch() const {
    const named_call call("reading a bounded size", wait_reason::result);
    return detail::load_element(on(), size_.state);
  }
#endif

  Places places_;
  bounded_size size_;
};

template <class T>
GPUCONTAINERS_HOST_DEVICE bound_stream
gpucontainers_stream_of_places(const device_span<T>& places) noexcept {
  return gpucontainers_stream_of(places.begin());
}

GPUCONTAINERS_DETAIL_END
