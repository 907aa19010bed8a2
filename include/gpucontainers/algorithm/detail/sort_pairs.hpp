// Thrust's stable sorts over bare device memory, as steps of a call. Only where there are kernels.
#pragma once

#include <gpucontainers/algorithm/policy.hpp>
#include <gpucontainers/view/span.hpp>

#include <thrust/sort.h>

#include <cstddef>

namespace gpucontainers::detail {

/// Calls over our iterators are served, and those over raw pointers are not.
template <class T>
vector_iterator<T, memory_space::device> iterator_on(const queue& on, T* first) noexcept {
  return {first, on};
}

template <class Key, class Compare>
void sort_keys(const queue& on, Key* keys, std::size_t count, const Compare& compare) {
  thrust::stable_sort(policy_on<execution_policy>(on), iterator_on(on, keys),
                      iterator_on(on, keys + count), compare);
}

template <class Key, class Value, class Compare>
void sort_pairs(const queue& on, Key* keys, Value* values, std::size_t count,
                const Compare& compare) {
  thrust::stable_sort_by_key(policy_on<execution_policy>(on), iterator_on(on, keys),
                             iterator_on(on, keys + count), iterator_on(on, values), compare);
}

}  // namespace gpucontainers::detail
