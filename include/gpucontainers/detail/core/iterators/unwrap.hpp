// Turning what an iterator gives into what a function object expects.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <thrust/memory.h>

#include <cuda/std/tuple>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// A plain reference for a proxy, and for a zip's element a tuple of those.
template <class Reference>
GPUCONTAINERS_HOST_DEVICE decltype(auto) unwrap(Reference& reference);

template <class Reference>
inline constexpr bool is_tuple_of_proxies = false;
template <class Member>
inline constexpr bool has_proxies =
    thrust::detail::is_wrapped_reference<Member>::value || is_tuple_of_proxies<Member>;
template <class... Members>
inline constexpr bool is_tuple_of_proxies<cuda::std::tuple<Members...>> = (has_proxies<Members> ||
                                                                           ...);

template <class Member>
using unwrapped_member =
    std::conditional_t<has_proxies<Member>, decltype(detail::unwrap(std::declval<Member&>())),
                       Member>;

/// Thrust unwraps its own zip's tuples, but not those of libcu++'s.
template <class... Members>
GPUCONTAINERS_HOST_DEVICE auto unwrap_members(const cuda::std::tuple<Members...>& members) {
  return cuda::std::apply(
      [](auto&... each) {
        return cuda::std::tuple<unwrapped_member<Members>...>(detail::unwrap(each)...);
      },
      members);
}

template <class Reference>
GPUCONTAINERS_HOST_DEVICE decltype(auto) unwrap(Reference& reference) {
  if constexpr (is_tuple_of_proxies<std::remove_const_t<Reference>>) {
    return detail::unwrap_members(reference);
  } else {
    return thrust::raw_reference_cast(reference);
  }
}

GPUCONTAINERS_DETAIL_END
