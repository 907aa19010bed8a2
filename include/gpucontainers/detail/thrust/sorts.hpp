// Thrust's sorts by numbers, by pairs or tuples of integers, and with wide values: see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/known_operators.hpp>
#include <gpucontainers/detail/kernels/sort/computed_keys.hpp>
#include <gpucontainers/detail/kernels/sort/packed_keys.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <thrust/iterator/zip_iterator.h>

#include <cstdint>
#include <new>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Whether a sort can take these values along.
template <class It, class Value = value_type_of<It>>
inline constexpr bool is_carriable = is_random_access<It>&& is_simple_value<Value> &&
                                     sizeof(Value) <= threshold::kernel_value_bytes;

/// Whether Thrust's sort had better move positions, and the values only once. Its merge sort gains
/// from that where a radix sort of four bytes does.
template <class Keys, class Compare, class Values, class Key = value_type_of<Keys>>
inline constexpr bool has_wide_values = is_carriable<Values>&&
    is_wide_value<value_type_of<Values>, is_radix_sorted<Key, Compare> ? sizeof(Key) : 4>;

/// Whether the library's radix sort can take the keys as they are, and any values.
template <class Keys, class Compare, class... Values>
constexpr bool has_radix_keys() {
  using key = value_type_of<Keys>;
  return is_radix_key<key, Compare> &&
         (is_number_key<key> ? layout_of<Keys>::is_contiguous : is_random_access<Keys>)&&(
             (is_bytewise<value_type_of<Values>> ? is_carriable<Values>
                                                 : has_wide_values<Keys, Compare, Values>)&&...);
}

/// Whether it can take the keys that a comparison from `by` computes.
template <class Keys, class Compare, class... Values>
constexpr bool has_computed_keys() {
  return is_detected<computed_key, Compare, value_type_of<Keys>> &&
         (is_carriable<Keys> && ... && is_carriable<Values>);
}

template <class Keys, class Compare, class... Values>
using if_sorted = require<has_radix_keys<Keys, Compare, Values...>() ||
                          has_computed_keys<Keys, Compare, Values...>() ||
                          (has_wide_values<Keys, Compare, Values> || ...)>;

/// Makes `sort()` a call. False, with nothing written, if that says so or finds too little scratch
/// memory: Thrust's own way may need less.
template <class Sort>
bool try_sort(const bound_stream& on, std::size_t count, const Sort& sort) {
  if (count > UINT32_MAX) return false;
  bool is_sorted = false;
  try {
    detail::run_call(on, [&] { is_sorted = sort(); });
  } catch (const std::bad_alloc&) {
    // The user's allocator must not get back a block that a kernel is still writing.
    if (scratch_source* const source = this_thread().scratch) on.wait(), source->take_back();
    return false;
  }
  return is_sorted;
}

/// A step of a call. False, with nothing written, if the keys cannot be packed.
template <bool IsDescending, class Keys, class Values>
bool try_radix_sort(const bound_stream& on, const Keys& keys, const Values& values,
                    std::size_t count) {
  using key = value_type_of<Keys>;
  if constexpr (is_number_key<key>) {
    detail::carry_values<sizeof(key)>(on, values, count, [&](auto* along) {
      detail::sort_numbers<IsDescending>(on, keys, along, count);
    });
    return true;
  } else {
    return detail::try_sort_packed(on, keys, values, count, IsDescending);
  }
}

template <class Key>
bool is_worth_radix_sort([[maybe_unused]] const bound_stream& on,
                         [[maybe_unused]] std::size_t count) {
  if constexpr (is_number_key<Key>) {
    return true;
  } else {
    return detail::is_worth_packing<Key>(on, count);
  }
}

/// The one iterator that goes along with the keys.
inline no_values* carried_along() noexcept { return nullptr; }
template <class Values>
auto carried_along(const Values& values) {
  return detail::for_kernel(values);
}
template <class Elements, class Values>
auto carried_along(const Elements& elements, const Values& values) {
  return thrust::make_zip_iterator(detail::for_kernel(elements), detail::for_kernel(values));
}

/// Sorts the keys that `order` computes, and carries the elements as values.
template <class It, class Function, class Compare, class... Values>
bool try_sort_by_computed_keys(const bound_stream& on, const It& first, std::size_t count,
                               const compare_by<Function, Compare>& order,
                               const Values&... values) {
  using key = computed_key<compare_by<Function, Compare>, value_type_of<It>>;
  if (!overloads::is_worth_radix_sort<key>(on, count)) return false;
  return overloads::try_sort(on, count, [&] {
    const device_scratch<key> keys(on, count);
    detail::compute_keys(on, detail::for_kernel(first), count, order.key, keys.get());
    return overloads::try_radix_sort<is_greater<Compare, key>>(
        on, keys.get(), overloads::carried_along(first, values...), count);
  });
}

/// Lets Thrust sort the keys, with positions in the place of the values.
template <class Keys, class Compare, class Values>
bool try_sort_positions(const routed_policy& policy, const Keys& first, const Keys& last,
                        const Compare& compare, const Values& values) {
  const bound_stream on = gpucontainers_stream_of(policy);
  const std::size_t count = detail::length_between(first, last);
  if (count < threshold::merged_value_bytes / sizeof(value_type_of<Values>)) return false;
  // Thrust frees its scratch memory as it returns. Only the pool takes that back with no wait.
  const routed_policy step(policy.stream(), policy.waits() && this_thread().scratch != nullptr);
  return overloads::try_sort(on, count, [&] {
    detail::carry_values<8>(on, detail::for_kernel(values), count, [&](std::uint32_t* positions) {
      stable_sort_by_key_algorithm::run(detail::left_to_thrust(step), first, last, positions,
                                        compare);
    });
    return true;
  });
}

/// `values` is an iterator, or none.
template <class Algorithm, class Keys, class Compare, class... Values>
void sort_stably(const routed_policy& policy, const Keys& first, const Keys& last,
                 [[maybe_unused]] const Compare& compare, const Values&... values) {
  using key = value_type_of<Keys>;
  constexpr bool is_radix = has_radix_keys<Keys, Compare, Values...>();
  const bound_stream on = gpucontainers_stream_of(policy);
  const std::size_t count = detail::length_between(first, last);
  if (count == 0) return;
  // Generic, so that it is compiled only where it is called.
  [[maybe_unused]] const auto by_radix = [&](const auto& keys) {
    return overloads::try_radix_sort<is_greater<Compare, key>>(
        on, detail::for_kernel(keys), overloads::carried_along(values...), count);
  };
  if constexpr (is_radix && is_number_key<key> &&
                (is_carried_in_place<kernel_iterator<Values>, sizeof(key)> && ...)) {
    // This takes the scratch memory that Thrust would, so its kernels need not be compiled.
    detail::run_call(on, [&] { by_radix(first); });
  } else {
    if constexpr (is_radix) {
      if (overloads::is_worth_radix_sort<key>(on, count) &&
          overloads::try_sort(on, count, [&] { return by_radix(first); }))
        return;
    } else if constexpr (has_computed_keys<Keys, Compare, Values...>()) {
      if (overloads::try_sort_by_computed_keys(on, first, count, compare, values...)) return;
    }
    if constexpr (!(is_radix && is_number_key<key>)&&(has_wide_values<Keys, Compare, Values> ||
                                                      ...)) {
      if (overloads::try_sort_positions(policy, first, last, compare, values...)) return;
    }
    Algorithm::run(detail::left_to_thrust(policy), first, last, values..., compare);
  }
}

template <class It, class Compare = cuda::std::less<value_type_of<It>>, if_sorted<It, Compare> = 0>
void stable_sort(const routed_policy& policy, It first, It last, Compare compare = {}) {
  overloads::sort_stably<stable_sort_algorithm>(policy, first, last, compare);
}

template <class It, class Compare = cuda::std::less<value_type_of<It>>, if_sorted<It, Compare> = 0>
void sort(const routed_policy& policy, It first, It last, Compare compare = {}) {
  overloads::stable_sort(policy, first, last, compare);
}

template <class Keys, class Values, class Compare = cuda::std::less<value_type_of<Keys>>,
          if_sorted<Keys, Compare, Values> = 0>
void stable_sort_by_key(const routed_policy& policy, Keys first, Keys last, Values values,
                        Compare compare = {}) {
  overloads::sort_stably<stable_sort_by_key_algorithm>(policy, first, last, compare, values);
}

template <class Keys, class Values, class Compare = cuda::std::less<value_type_of<Keys>>,
          if_sorted<Keys, Compare, Values> = 0>
void sort_by_key(const routed_policy& policy, Keys first, Keys last, Values values,
                 Compare compare = {}) {
  overloads::stable_sort_by_key(policy, first, last, values, compare);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace overloads
GPUCONTAINERS_DETAIL_END
