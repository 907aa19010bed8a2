// How the kernels behind Thrust's calls read an iterator and call a function object. Only for nvcc.
#pragma once

#include <gpucontainers/iterator/detail/inspection.hpp>

#include <thrust/memory.h>

#include <cstddef>
#include <iterator>

namespace gpucontainers::detail {

template <class It>
using difference_of = typename std::iterator_traits<It>::difference_type;

template <class It>
std::size_t length_between(const It& first, const It& last) {
  const auto distance = last - first;
  return distance > 0 ? static_cast<std::size_t>(distance) : 0;
}

/// Calls `use` with the element itself where it is in memory, so that its address means something,
/// and else with a copy of its value.
template <class It, class Use>
__device__ auto with_element(const It& first, std::size_t index, Use&& use) {
  const It at = first + static_cast<difference_of<It>>(index);
  auto&& reference = *at;
  auto&& element = thrust::raw_reference_cast(reference);
  if constexpr (std::is_same_v<remove_cvref_t<decltype(element)>, value_type_of<It>>) {
    return use(element);
  } else {
    value_type_of<It> value = reference;
    return use(value);
  }
}

template <class It>
__device__ value_type_of<It> value_at(const It& first, std::size_t index) {
  return *(first + static_cast<difference_of<It>>(index));
}

template <class T>
struct is_equal_to {
  T value;

  template <class U>
  __device__ bool operator()(const U& element) const {
    return element == value;
  }
};

template <class Predicate>
struct negated {
  mutable Predicate predicate;

  template <class... Args>
  __device__ bool operator()(Args&&... args) const {
    return !predicate(static_cast<Args&&>(args)...);
  }
};

/// Whether element `i` satisfies a predicate, which may take it by a mutable reference.
template <class It, class Predicate>
struct element_test {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);

  It first;
  mutable Predicate predicate;

  __device__ bool operator()(std::size_t i) const {
    value_type_of<It> value = value_at(first, i);
    return static_cast<bool>(predicate(value));
  }
};

/// The same for the elements `i` of two ranges.
template <class A, class B, class Predicate>
struct pair_test {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<A>) + sizeof(value_type_of<B>);

  A a;
  B b;
  mutable Predicate predicate;

  __device__ bool operator()(std::size_t i) const {
    return with_element(a, i, [&](auto& left) {
      return with_element(b, i,
                          [&](auto& right) { return static_cast<bool>(predicate(left, right)); });
    });
  }
};

}  // namespace gpucontainers::detail
