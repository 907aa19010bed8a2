// Thrust's searches in one launch that stops early: see routing.hpp. Thrust builds `any_of`,
// `all_of`, `none_of`, `is_sorted` and `partition_point` on these.
#pragma once

#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/search_kernel.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <thrust/pair.h>

#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {

template <class... Its>
using if_searchable = require<(is_random_access<Its> && ...)>;

template <class It, class Predicate, if_searchable<It> = 0>
It find_if(const routed_policy& policy, It first, It last, Predicate predicate) {
  return detail::advanced(
      first,
      detail::search_to_host(gpucontainers_stream_of(policy), detail::length_between(first, last),
                             element_test<It, Predicate>{first, predicate}));
}

template <class It, class Predicate, if_searchable<It> = 0>
It find_if_not(const routed_policy& policy, It first, It last, Predicate predicate) {
  return overloads::find_if(policy, first, last, negated<Predicate>{predicate});
}

template <class It, class T, if_searchable<It> = 0, require<!std::is_array_v<T>> = 0>
It find(const routed_policy& policy, It first, It last, const T& value) {
  return overloads::find_if(policy, first, last, is_equal_to<T>{value});
}

/// As in Thrust, the second range's elements are compared as the first one's type. Newer versions
/// take the end of that range in the predicate's place, and Thrust runs those calls.
template <class A, class B, class Equal = cuda::std::equal_to<value_type_of<A>>,
          if_searchable<A, B> = 0, require<!is_iterator<Equal>> = 0>
thrust::pair<A, B> mismatch(const routed_policy& policy, A first, A last, B other,
                            Equal are_same = {}) {
  const std::size_t index =
      detail::search_to_host(gpucontainers_stream_of(policy), detail::length_between(first, last),
                             pair_test<A, B, negated<Equal>>{first, other, {are_same}});
  return {detail::advanced(first, index), detail::advanced(other, index)};
}

template <class A, class B, class Equal = cuda::std::equal_to<value_type_of<A>>,
          if_searchable<A, B> = 0, require<!is_iterator<Equal>> = 0>
bool equal(const routed_policy& policy, A first, A last, B other, Equal are_same = {}) {
  return last - overloads::mismatch(policy, first, last, other, are_same).first == 0;
}

}  // namespace overloads
GPUCONTAINERS_DETAIL_END
