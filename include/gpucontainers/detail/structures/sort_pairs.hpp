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

#include <algorithm>
#include <cstddef>
#include <cuda/std/functional>
#include <limits>

GPUCONTAINERS_DETAIL_BEGIN

/// The rising order of keys from zero up to `highest`, whose other bits need no pass even in a call
/// that cannot wait. A key with all those bits set is last.
struct low_bits_order {
  std::size_t highest;
};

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

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

template <class Key, class Value>
void sort_pairs(const bound_stream& on, Key* keys, Value* values, std::size_t count,
                const low_bits_order& order) {
  if (count == 0) return;
  const auto highest = std::min<std::size_t>(order.highest, (std::numeric_limits<Key>::max)());
  detail::carry_any_values<sizeof(Key)>(on, values, count, [&](auto* along) {
    detail::sort_numbers<false>(on, keys, along, count, bit_range::around(highest | 1U));
  });
}

template <class Key>
void sort_keys(const bound_stream& on, Key* keys, std::size_t count, const low_bits_order& order) {
  detail::sort_pairs(on, keys, static_cast<no_values*>(nullptr), count, order);
}

#else

template <class Key, class Value>
void sort_pairs(const bound_stream& on, Key* keys, Value* values, std::size_t count,
                const low_bits_order& /*order*/) {
  detail::sort_pairs(on, keys, values, count, cuda::std::less<Key>());
}

template <class Key>
void sort_keys(const bound_stream& on, Key* keys, std::size_t count,
               const low_bits_order& /*order*/) {
  detail::sort_keys(on, keys, count, cuda::std::less<Key>());
}

#endif

#else

// Only named, by templates that a host compiler refuses.
template <class... Args>
void sort_keys(const Args&...);
template <class... Args>
void sort_pairs(const Args&...);

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
