// The reverse iterator of every vector and span.
#pragma once

#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>

#include <thrust/iterator/reverse_iterator.h>

#include <cuda/std/iterator>

#ifndef __CUDACC_RTC__
#include <iterator>
#endif

// Until CCCL 3.2, Thrust's reverse iterator is in a namespace that is named after the compiler's
// GPU architectures. A function that took one could not be called from a `.cpp` file. Nor does it
// have a `->`.
#if THRUST_VERSION < 300200

GPUCONTAINERS_DETAIL_BEGIN

/// Thrust's reverse iterator under a name of ours. It converts and compares with that both ways.
template <class It>
class reversed : public thrust::reverse_iterator<It> {
  using thrusts = thrust::reverse_iterator<It>;

 public:
  using pointer = typename It::pointer;

  reversed() = default;
  GPUCONTAINERS_HOST_DEVICE explicit reversed(It base) : thrusts(base) {}
  template <class Other, require<std::is_convertible_v<Other, It>> = 0>
  GPUCONTAINERS_HOST_DEVICE reversed(const thrust::reverse_iterator<Other>& other)
      : thrusts(other) {}

  GPUCONTAINERS_HOST_DEVICE pointer operator->() const { return (this->base() - 1).operator->(); }

  GPUCONTAINERS_HOST_DEVICE reversed& operator+=(std::ptrdiff_t steps) {
    thrusts::operator+=(steps);
    return *this;
  }
  GPUCONTAINERS_HOST_DEVICE reversed& operator-=(std::ptrdiff_t steps) { return *this += -steps; }
  GPUCONTAINERS_HOST_DEVICE reversed& operator++() { return *this += 1; }
  GPUCONTAINERS_HOST_DEVICE reversed& operator--() { return *this -= 1; }
  GPUCONTAINERS_HOST_DEVICE reversed operator++(int) { return ++*this - 1; }
  GPUCONTAINERS_HOST_DEVICE reversed operator--(int) { return --*this + 1; }
  GPUCONTAINERS_HOST_DEVICE reversed operator+(std::ptrdiff_t steps) const {
    return reversed(this->base() - steps);
  }
  GPUCONTAINERS_HOST_DEVICE reversed operator-(std::ptrdiff_t steps) const {
    return *this + -steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend reversed operator+(std::ptrdiff_t steps, const reversed& at) {
    return at + steps;
  }
};

GPUCONTAINERS_DETAIL_END

THRUST_NAMESPACE_BEGIN

template <class It>
struct iterator_system<gpucontainers::detail::reversed<It>>
    : iterator_system<reverse_iterator<It>> {};

/// So that it can be one end of a range whose other end is `rbegin()` or `rend()`.
template <class T, gpucontainers::memory_space Space>
GPUCONTAINERS_HOST_DEVICE auto make_reverse_iterator(
    gpucontainers::detail::vector_iterator<T, Space> at) {
  return gpucontainers::detail::reversed<decltype(at)>(at);
}

THRUST_NAMESPACE_END

#else

GPUCONTAINERS_DETAIL_BEGIN

template <class It>
using reversed = thrust::reverse_iterator<It>;

GPUCONTAINERS_DETAIL_END

#endif

GPUCONTAINERS_DETAIL_BEGIN

#ifndef __CUDACC_RTC__
template <class Base>
Base base_of_reversed(const std::reverse_iterator<Base>*);
template <class Base>
Base base_of_reversed(const cuda::std::reverse_iterator<Base>*);
#if THRUST_VERSION < 300200
template <class Base>
Base base_of_reversed(const thrust::reverse_iterator<Base>*);
#endif

/// What a reverse iterator walks back over. A class derived from one may read anything.
template <class It, class Base = decltype(detail::base_of_reversed(std::declval<const It*>()))>
using reversed_base = std::enable_if_t<std::is_same_v<It, std::reverse_iterator<Base>> ||
                                           std::is_same_v<It, cuda::std::reverse_iterator<Base>> ||
                                           std::is_same_v<It, thrust::reverse_iterator<Base>> ||
                                           std::is_same_v<It, reversed<Base>>,
                                       Base>;
#endif

GPUCONTAINERS_DETAIL_END
