// Thrust's sorts of integer keys: see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/thrust/operators.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/integer_sort.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {

template <class T>
inline constexpr bool is_integer_key =
    std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;

template <class It, class Compare, class Key = value_type_of<It>>
using if_integer_sort = require<layout_of<It>::is_contiguous && is_integer_key<Key> &&
                                (is_less<Compare, Key> || is_greater<Compare, Key>)>;

template <class It, class Value = value_type_of<It>>
using if_sorted_values = require<layout_of<It>::is_contiguous && is_bytewise<Value> &&
                                 sizeof(Value) <= threshold::sorted_value_bytes>;

template <class It, class Compare = cuda::std::less<value_type_of<It>>,
          if_integer_sort<It, Compare> = 0>
void stable_sort(const routed_policy& policy, It first, It last, Compare /*compare*/ = {}) {
  sort_integers<is_greater<Compare, value_type_of<It>>>(
      queue_of(policy), layout_of<It>::address(first), static_cast<no_values*>(nullptr),
      length_between(first, last));
}

template <class It, class Compare = cuda::std::less<value_type_of<It>>,
          if_integer_sort<It, Compare> = 0>
void sort(const routed_policy& policy, It first, It last, Compare compare = {}) {
  stable_sort(policy, first, last, compare);
}

template <class Keys, class Values, class Compare = cuda::std::less<value_type_of<Keys>>,
          if_integer_sort<Keys, Compare> = 0, if_sorted_values<Values> = 0>
void stable_sort_by_key(const routed_policy& policy, Keys first, Keys last, Values values,
                        Compare /*compare*/ = {}) {
  sort_integers<is_greater<Compare, value_type_of<Keys>>>(
      queue_of(policy), layout_of<Keys>::address(first), layout_of<Values>::address(values),
      length_between(first, last));
}

template <class Keys, class Values, class Compare = cuda::std::less<value_type_of<Keys>>,
          if_integer_sort<Keys, Compare> = 0, if_sorted_values<Values> = 0>
void sort_by_key(const routed_policy& policy, Keys first, Keys last, Values values,
                 Compare compare = {}) {
  stable_sort_by_key(policy, first, last, values, compare);
}

}  // namespace overloads
GPUCONTAINERS_DETAIL_END
