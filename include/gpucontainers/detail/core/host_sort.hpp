// Thrust's sorts of numbers on the CPU, over our iterators.
//
// Its radix sort there puts negative `wchar_t`s last, and before CCCL 3.1 negative `int`s too. It
// takes -0.0 for less than 0.0, which is not stable, and the parallel systems merge NaNs by `<`. So
// keys that hold any such value go to its merge sort. Thrust finds these overloads by
// argument-dependent look-up, and builds its unstable sorts on them.
#pragma once

#ifndef __CUDACC_RTC__

#include <gpucontainers/detail/core/iterators/inspection.hpp>
#include <gpucontainers/detail/core/key_order.hpp>

#include <thrust/iterator/detail/normal_iterator.h>
#include <thrust/memory.h>
#include <thrust/system/detail/sequential/execution_policy.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class Key>
bool upsets_radix_sort([[maybe_unused]] Key key) noexcept {
  if constexpr (std::is_floating_point_v<Key>) {
    return std::isnan(key) || (key == 0 && std::signbit(key));
  } else if constexpr ((std::is_same_v<Key, wchar_t> && std::is_signed_v<Key>) ||
                       (std::is_same_v<Key, int> && THRUST_VERSION < 300100)) {
    return key < 0;
  } else {
    return false;
  }
}

/// Keys that have been looked at go back to Thrust under its own iterator.
template <class Policy, class It, class Compare>
using if_host_radix_sort = require<
    std::is_base_of_v<thrust::system::detail::sequential::execution_policy<Policy>, Policy> &&
    std::is_arithmetic_v<value_type_of<It>> && is_radix_sorted<value_type_of<It>, Compare> &&
    !std::is_same_v<It, thrust_iterator<value_type_of<It>*>>>;

/// Calls `sort(first, last, comparison)` with what makes Thrust's answer right.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class It, class Compare, class Sort>
GPUCONTAINERS_HOST_DEVICE void sort_on_host(It first, It last, [[maybe_unused]] Compare compare,
                                            const Sort& sort) {
  using key = value_type_of<It>;
#ifndef __CUDA_ARCH__
  if constexpr (layout_of<It>::is_contiguous && sizeof(key) <= 8 &&
                (backend::device_is_host || std::is_reference_v<reference_of<It>>)) {
    if (first == last) return;
    // Taking the first element waits for any work that a universal vector has pending.
    const thrust_iterator<key*> keys(std::addressof(thrust::raw_reference_cast(*first)));
    const auto end = keys + (last - first);
    if (std::none_of(keys, end, upsets_radix_sort<key>)) return sort(keys, end, compare);
  }
#endif
  sort(first, last, key_order<key, Compare>());
}

// The policy is volatile for the reason given in detail/thrust/routing.hpp.

template <class Policy, class It, class Compare, if_iterators<It> = 0,
          if_host_radix_sort<Policy, It, Compare> = 0>
GPUCONTAINERS_HOST_DEVICE void stable_sort(volatile Policy& policy, It first, It last,
                                           Compare compare) {
  const auto& system = const_cast<const Policy&>(policy);
  detail::sort_on_host(first, last, compare,
                       [&](auto... keys_and_order) { stable_sort(system, keys_and_order...); });
}

template <class Policy, class It, class Values, class Compare, if_iterators<It> = 0,
          if_host_radix_sort<Policy, It, Compare> = 0>
GPUCONTAINERS_HOST_DEVICE void stable_sort_by_key(volatile Policy& policy, It first, It last,
                                                  Values values, Compare compare) {
  const auto& system = const_cast<const Policy&>(policy);
  detail::sort_on_host(first, last, compare, [&](auto keys, auto end, auto order) {
    stable_sort_by_key(system, keys, end, values, order);
  });
}

GPUCONTAINERS_DETAIL_END

#endif
