// A pointer to device memory that the host can dereference and that Thrust dispatches on.
#pragma once

#include <gpucontainers/detail/memory/fancy_pointer.hpp>
#include <gpucontainers/memory/device_reference.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A `T*` into device memory. It carries no stream: on the host, reading or writing through it
/// uses the default stream of the current device. No member throws or waits; its reference does.
///
///     device_ptr<float> first(address);
///     thrust::sort(first, first + n);
template <class T>
class device_ptr : public detail::fancy_pointer<device_ptr, T, device_reference<T>> {
 public:
  using detail::fancy_pointer<gpucontainers::device_ptr, T, device_reference<T>>::fancy_pointer;
};

/// Wraps a raw device address. Never throws or waits.
template <class T>
GPUCONTAINERS_HOST_DEVICE constexpr device_ptr<T> device_pointer_cast(T* address) noexcept {
  return device_ptr<T>(address);
}

/// Returns its argument, for generic code. Never throws or waits.
template <class T>
GPUCONTAINERS_HOST_DEVICE constexpr device_ptr<T> device_pointer_cast(
    device_ptr<T> address) noexcept {
  return address;
}

#ifndef __CUDACC_RTC__
using thrust::raw_pointer_cast;
#endif

GPUCONTAINERS_NAMESPACE_END
