// Thrust's stable sorts over bare device memory, as steps of a call. Only where there are kernels.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>

#include <thrust/sort.h>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// The library takes the calls over our iterators, and not those over raw pointers.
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

GPUCONTAINERS_DETAIL_END
