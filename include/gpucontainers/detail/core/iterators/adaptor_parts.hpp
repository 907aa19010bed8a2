// The iterators under Thrust's and libcu++'s adaptors, beyond the one that `base()` gives.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <thrust/iterator/permutation_iterator.h>

#include <cuda/std/tuple>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

struct permutation_key;

GPUCONTAINERS_DETAIL_END

THRUST_NAMESPACE_BEGIN

/// Every permutation iterator is a friend of every other.
template <>
class permutation_iterator<gpucontainers::detail::permutation_key, void> {
 public:
  template <class Elements, class Indices>
  static const Elements& elements_of(const permutation_iterator<Elements, Indices>& at) noexcept {
    return at.m_element_iterator;
  }
};

THRUST_NAMESPACE_END

GPUCONTAINERS_DETAIL_BEGIN

// Each gives a tuple of all that an adaptor with more than one iterator holds.

template <class Elements, class Indices>
auto parts_of(const thrust::permutation_iterator<Elements, Indices>& at) {
  return cuda::std::make_tuple(thrust::permutation_iterator<permutation_key, void>::elements_of(at),
                               at.base());
}

/// `thrust::zip_iterator`.
template <class It>
auto parts_of(const It& at) -> decltype(at.get_iterator_tuple()) {
  return at.get_iterator_tuple();
}

/// `thrust::offset_iterator`, whose offset may be read through an iterator.
template <class It>
auto parts_of(const It& at) -> decltype(cuda::std::make_tuple(at.base(), at.offset())) {
  return cuda::std::make_tuple(at.base(), at.offset());
}

/// `cuda::permutation_iterator`.
template <class It>
auto parts_of(const It& at) -> decltype(cuda::std::make_tuple(at.base(), at.__index())) {
  return cuda::std::make_tuple(at.base(), at.__index());
}

/// `cuda::zip_iterator`.
template <class It>
auto parts_of(const It& at) -> decltype(at.__iterators()) {
  return at.__iterators();
}

/// `cuda::zip_transform_iterator`.
template <class It>
auto parts_of(const It& at) -> remove_cvref_t<decltype(It(at).__base())> {
  return It(at).__base();
}

template <class It>
using parts_type = remove_cvref_t<decltype(detail::parts_of(std::declval<const It&>()))>;

GPUCONTAINERS_DETAIL_END
