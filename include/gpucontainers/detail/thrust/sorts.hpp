// Thrust's sorts by numbers, and by pairs or tuples of integers: see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/known_operators.hpp>
#include <gpucontainers/detail/kernels/sort/packed_keys.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <cstdint>
#include <new>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class T>
inline constexpr bool is_number_key = (std::is_integral_v<T> && !std::is_same_v<T, bool> &&
                                       sizeof(T) <= 8) ||
                                      std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class It, class Compare, class Key = value_type_of<It>>
using if_sorted_keys = require<((layout_of<It>::is_contiguous && is_number_key<Key>) ||
                                (is_random_access<It> && is_detected<packing_of, Key>)) &&
                               (is_less<Compare, Key> || is_greater<Compare, Key>)>;

template <class It, class Value = value_type_of<It>>
using if_sorted_values = require<is_random_access<It> && is_bytewise<Value> &&
                                 sizeof(Value) <= threshold::kernel_value_bytes>;

/// False, with nothing written, if Thrust is to run the call: its way is quicker for these keys, or
/// may need less scratch memory than could be had.
template <bool IsDescending, class Keys, class Values>
bool try_sort(const bound_stream& on, const Keys& keys, const Values& values, std::size_t count) {
  using key = value_type_of<Keys>;
  if (count > UINT32_MAX) return false;
  if constexpr (!is_number_key<key>) {
    if (!detail::is_worth_packing<key>(on, count)) return false;
  }
  bool is_sorted = true;
  try {
    detail::run_call(on, [&] {
      if constexpr (is_number_key<key>) {
        detail::carry_values<sizeof(key)>(on, values, count, [&](auto* along) {
          detail::sort_numbers<IsDescending>(on, keys, along, count);
        });
      } else {
        is_sorted = detail::try_sort_packed(on, keys, values, count, IsDescending);
      }
    });
  } catch (const std::bad_alloc&) {
    if (scratch_source* const source = this_thread().scratch) source->take_back();
    return false;
  }
  return is_sorted;
}

/// `values` is an iterator, or none.
template <class Algorithm, class Compare, class Keys, class... Values>
void sort_stably(const routed_policy& policy, const Keys& first, const Keys& last,
                 const Values&... values) {
  using key = value_type_of<Keys>;
  static constexpr bool is_descending = is_greater<Compare, key>;
  const bound_stream on = gpucontainers_stream_of(policy);
  const std::size_t count = detail::length_between(first, last);
  const auto keys = detail::for_kernel(first);
  const auto along = cuda::std::get<0>(
      cuda::std::make_tuple(detail::for_kernel(values)..., static_cast<no_values*>(nullptr)));
  if (count == 0) return;
  if constexpr (is_number_key<key> &&
                is_carried_in_place<std::remove_const_t<decltype(along)>, sizeof(key)>) {
    // This takes the scratch memory that Thrust would, so its kernels need not be compiled.
    detail::run_call(on, [&] {
      detail::carry_values<sizeof(key)>(on, along, count, [&](auto* moved) {
        detail::sort_numbers<is_descending>(on, keys, moved, count);
      });
    });
  } else if (!overloads::try_sort<is_descending>(on, keys, along, count)) {
    Algorithm::run(left_to_thrust(policy), first, last, values..., Compare());
  }
}

template <class It, class Compare = cuda::std::less<value_type_of<It>>,
          if_sorted_keys<It, Compare> = 0>
void stable_sort(const routed_policy& policy, It first, It last, Compare /*compare*/ = {}) {
  overloads::sort_stably<stable_sort_algorithm, Compare>(policy, first, last);
}

template <class It, class Compare = cuda::std::less<value_type_of<It>>,
          if_sorted_keys<It, Compare> = 0>
void sort(const routed_policy& policy, It first, It last, Compare compare = {}) {
  overloads::stable_sort(policy, first, last, compare);
}

template <class Keys, class Values, class Compare = cuda::std::less<value_type_of<Keys>>,
          if_sorted_keys<Keys, Compare> = 0, if_sorted_values<Values> = 0>
void stable_sort_by_key(const routed_policy& policy, Keys first, Keys last, Values values,
                        Compare /*compare*/ = {}) {
  overloads::sort_stably<stable_sort_by_key_algorithm, Compare>(policy, first, last, values);
}

template <class Keys, class Values, class Compare = cuda::std::less<value_type_of<Keys>>,
          if_sorted_keys<Keys, Compare> = 0, if_sorted_values<Values> = 0>
void sort_by_key(const routed_policy& policy, Keys first, Keys last, Values values,
                 Compare compare = {}) {
  overloads::stable_sort_by_key(policy, first, last, values, compare);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace overloads
GPUCONTAINERS_DETAIL_END
