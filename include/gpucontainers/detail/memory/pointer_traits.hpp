// What Thrust is told of our pointers and references.
#pragma once

#ifdef __CUDACC_RTC__
#include <gpucontainers/detail/memory/nvrtc_system.hpp>
#else
#include <gpucontainers/detail/memory/pooled_system.hpp>

#include <thrust/device_ptr.h>
#include <thrust/device_reference.h>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN

template <class T>
class device_ptr;
template <class T>
class universal_ptr;
template <class T>
class device_reference;

namespace detail {

template <template <class> class Pointer, class T, class Reference>
class fancy_pointer;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END

THRUST_NAMESPACE_BEGIN

template <class T>
struct iterator_system<gpucontainers::device_ptr<T>> {
  using type = gpucontainers::detail::pooled_system;
};

/// Keeps `thrust::device_pointer_cast(v.data())` compiling: Thrust's overloads deduce their
/// argument, so a conversion cannot reach them. Never throws or waits.
template <template <class> class Pointer, class T, class Reference>
GPUCONTAINERS_HOST_DEVICE device_ptr<T> device_pointer_cast(
    const gpucontainers::detail::fancy_pointer<Pointer, T, Reference>& address) noexcept {
  return device_ptr<T>(address.get());
}

template <class T>
struct iterator_system<gpucontainers::universal_ptr<T>> {
  using type = gpucontainers::detail::pooled_system;
};

/// Without this, `thrust::swap(a, b)` would take the generic route and lose one of the elements.
template <class T>
GPUCONTAINERS_HOST_DEVICE void swap(gpucontainers::device_reference<T> a,
                                    gpucontainers::device_reference<T> b) {
  a.swap(b);
}

THRUST_NAMESPACE_END
