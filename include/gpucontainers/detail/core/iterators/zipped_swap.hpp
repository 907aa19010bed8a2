// Thrust swaps two elements of a zip of plain references by copying one over the other. It finds
// this overload for zips of our iterators on the CPU: in `swap_ranges`, in `reverse`, and so in a
// falling `sort_by_key`.
#pragma once

#ifndef __CUDACC_RTC__

#include <gpucontainers/detail/core/iterators/inspection.hpp>

#include <thrust/iterator/detail/tuple_of_iterator_references.h>
#include <thrust/system/detail/sequential/execution_policy.h>

#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class Reference>
inline constexpr bool is_zipped_element = false;
template <class... Members>
inline constexpr bool is_zipped_element<thrust::detail::tuple_of_iterator_references<Members...>> =
    true;

/// All the host systems derive from the sequential one.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Policy, class It, class Other, if_iterators<It, Other> = 0,
          require<is_zipped_element<reference_of<It>>> = 0,
          require<std::is_copy_constructible_v<value_type_of<It>>> = 0>
GPUCONTAINERS_HOST_DEVICE Other
swap_ranges(thrust::system::detail::sequential::execution_policy<Policy>& /*policy*/, It first,
            It last, Other other) {
  for (; first != last; ++first, ++other) {
    const value_type_of<It> own(*first);
    *first = *other;
    *other = own;
  }
  return other;
}

GPUCONTAINERS_DETAIL_END

#endif
