// The elements under a permutation iterator, for which Thrust has no accessor.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#include <thrust/iterator/permutation_iterator.h>

namespace gpucontainers::detail {

struct permutation_key;

}  // namespace gpucontainers::detail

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

namespace gpucontainers::detail {

template <class It>
inline constexpr bool is_permutation = false;
template <class Elements, class Indices>
inline constexpr bool is_permutation<thrust::permutation_iterator<Elements, Indices>> = true;

template <class Elements, class Indices>
const Elements& permuted_elements(const thrust::permutation_iterator<Elements, Indices>& at) {
  return thrust::permutation_iterator<permutation_key, void>::elements_of(at);
}

}  // namespace gpucontainers::detail
