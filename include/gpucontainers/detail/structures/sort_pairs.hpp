// Thrust's stable sorts over bare device memory, as steps of a call.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>

#if GPUCONTAINERS_DETAIL_HAS_KERNELS
#include <thrust/sort.h>
#endif
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/kernels/sort/number_sort.hpp>
#endif

#include <cstddef>
#include <cuda/std/functional>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if GPUCONTAINERS_DETAIL_HAS_KERNELS

/// The library takes the calls over our iterators, and not those over raw pointers.
template <class T>
vector_iterator<T, memory_space::device> iterator_on(const bound_stream& on, T* first) noexcept {
  return {first, on};
}

template <class Key, class Compare>
void sort_keys(const bound_stream& on, Key* keys, std::size_t count, const Compare& compare) {
  thrust::stable_sort(execution_policy(on.stream(), !on.is_ordered), detail::iterator_on(on, keys),
                      detail::iterator_on(on, keys + count), compare);
}

template <class Key, class Value, class Compare>
void sort_pairs(const bound_stream& on, Key* keys, Value* values, std::size_t count,
                const Compare& compare) {
  thrust::stable_sort_by_key(execution_policy(on.stream(), !on.is_ordered),
                             detail::iterator_on(on, keys), detail::iterator_on(on, keys + count),
                             detail::iterator_on(on, values), compare);
}

/// For keys from zero up to `highest`, whose other bits need no pass even in a call that cannot
/// wait.
template <class Key, class Value>
void sort_pairs_up_to(const bound_stream& on, Key* keys, Value* values, std::size_t count,
                      [[maybe_unused]] std::size_t highest) {
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  if (count == 0) return;
  detail::carry_any_values<sizeof(Key)>(on, values, count, [&](auto* along) {
    detail::sort_numbers<false>(on, keys, along, count, bit_range::around(highest | 1U));
  });
#else
  detail::sort_pairs(on, keys, values, count, cuda::std::less<Key>());
#endif
}

#else

// Only named, by templates that a host compiler refuses.
template <class... Args>
void sort_keys(const Args&...);
template <class... Args>
void sort_pairs(const Args&...);
template <class... Args>
void sort_pairs_up_to(const Args&...);

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
