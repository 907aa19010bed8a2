// Thrust's selections, with the count written straight to the host: see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/known_operators.hpp>
#include <gpucontainers/detail/kernels/select.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <thrust/pair.h>

#include <climits>
#include <cstdint>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {

template <class... Its>
using if_selectable = require<(is_random_access<Its> && ...)>;

template <class It, class To, class Predicate, if_selectable<It, To> = 0>
To copy_if(const routed_policy& policy, It first, It last, To to, Predicate keeps) {
  return detail::advanced(
      to, detail::select_by_value(gpucontainers_stream_of(policy), first,
                                  detail::length_between(first, last), keeps, count_on_host{}, to));
}

template <class It, class Stencil, class To, class Predicate, if_selectable<It, Stencil, To> = 0>
To copy_if(const routed_policy& policy, It first, It last, Stencil stencil, To to,
           Predicate keeps) {
  return detail::advanced(
      to, detail::select_by_index(
              gpucontainers_stream_of(policy), first, detail::length_between(first, last),
              element_test<Stencil, Predicate>{stencil, keeps}, count_on_host{}, to));
}

template <class It, class To, class Predicate, if_selectable<It, To> = 0>
To remove_copy_if(const routed_policy& policy, It first, It last, To to, Predicate drops) {
  return overloads::copy_if(policy, first, last, to, negated<Predicate>{drops});
}

template <class It, class Stencil, class To, class Predicate, if_selectable<It, Stencil, To> = 0>
To remove_copy_if(const routed_policy& policy, It first, It last, Stencil stencil, To to,
                  Predicate drops) {
  return overloads::copy_if(policy, first, last, stencil, to, negated<Predicate>{drops});
}

template <class It, class To, class T, if_selectable<It, To> = 0, require<!std::is_array_v<T>> = 0>
To remove_copy(const routed_policy& policy, It first, It last, To to, const T& value) {
  return overloads::remove_copy_if(policy, first, last, to, is_equal_to<T>{value});
}

template <class It, class Predicate, if_selectable<It> = 0>
It remove_if(const routed_policy& policy, It first, It last, Predicate drops) {
  return detail::advanced(
      first, detail::select_by_value(gpucontainers_stream_of(policy), first,
                                     detail::length_between(first, last), negated<Predicate>{drops},
                                     count_on_host{}));
}

template <class It, class Stencil, class Predicate, if_selectable<It, Stencil> = 0>
It remove_if(const routed_policy& policy, It first, It last, Stencil stencil, Predicate drops) {
  return detail::advanced(
      first, detail::select_by_index(
                 gpucontainers_stream_of(policy), first, detail::length_between(first, last),
                 element_test<Stencil, negated<Predicate>>{stencil, {drops}}, count_on_host{}));
}

template <class It, class T, if_selectable<It> = 0, require<!std::is_array_v<T>> = 0>
It remove(const routed_policy& policy, It first, It last, const T& value) {
  return overloads::remove_if(policy, first, last, is_equal_to<T>{value});
}

/// Writes the first element of each run to the destination, or with none packs the source.
template <class It, class Equal, class... To>
auto select_run_starts(const routed_policy& policy, const It& first, std::size_t count,
                       const Equal& are_same, const To&... to) {
  return detail::advanced(
      cuda::std::get<0>(cuda::std::tie(to..., first)),
      detail::select_by_index(gpucontainers_stream_of(policy), first, count,
                              starts_run<It, Equal>{first, are_same}, count_on_host{}, to...));
}

/// The same, by Thrust's `Algorithm` where that is quicker.
template <class Algorithm, class It, class Equal, class... To>
auto keep_run_starts(const routed_policy& policy, const It& first, const It& last,
                     const Equal& are_same, const To&... to) {
  const std::size_t count = detail::length_between(first, last);
  // CUB gives a thread more elements than older Thrusts do, which a costly comparison would pay
  // for.
  constexpr bool is_always_slower =
      THRUST_VERSION < 300500 && !is_equality<Equal, value_type_of<It>>;
  if constexpr (is_always_slower || std::is_arithmetic_v<value_type_of<It>>) {
    // Thrust's own may count in an `int`.
    if ((is_always_slower || count > threshold::unique_elements) && count <= INT_MAX / 2)
      return Algorithm::run(left_to_thrust(policy), first, last, to..., are_same);
  }
  return overloads::select_run_starts(policy, first, count, are_same, to...);
}

template <class It, class To, class Equal = cuda::std::equal_to<value_type_of<It>>,
          if_selectable<It, To> = 0>
To unique_copy(const routed_policy& policy, It first, It last, To to, Equal are_same = {}) {
  return overloads::keep_run_starts<unique_copy_algorithm>(policy, first, last, are_same, to);
}

template <class It, class Equal = cuda::std::equal_to<value_type_of<It>>, if_selectable<It> = 0>
It unique(const routed_policy& policy, It first, It last, Equal are_same = {}) {
  return overloads::keep_run_starts<unique_algorithm>(policy, first, last, are_same);
}

template <class Keys, class Values, class KeysTo, class ValuesTo,
          class Equal = cuda::std::equal_to<value_type_of<Keys>>,
          if_selectable<Keys, Values, KeysTo, ValuesTo> = 0, class = this_build>
thrust::pair<KeysTo, ValuesTo> unique_by_key_copy(const routed_policy& policy, Keys first,
                                                  Keys last, Values values, KeysTo keys_to,
                                                  ValuesTo values_to, Equal are_same = {}) {
  const bound_stream on = gpucontainers_stream_of(policy);
  const std::size_t count = detail::length_between(first, last);
  const auto select = [&](auto length) {
    return detail::run_selection(
        on, count, count_on_host{}, [&](void* scratch, std::size_t& bytes, auto* kept) {
          return cub::DeviceSelect::UniqueByKey(scratch, bytes, first, values, keys_to, values_to,
                                                kept, length, cub_predicate<Equal>{are_same},
                                                on.handle);
        });
  };
  const std::size_t kept =
      count <= UINT32_MAX ? select(static_cast<std::uint32_t>(count)) : select(count);
  return {detail::advanced(keys_to, kept), detail::advanced(values_to, kept)};
}

template <class Keys, class Values, class Equal = cuda::std::equal_to<value_type_of<Keys>>,
          if_selectable<Keys, Values> = 0, class = this_build>
thrust::pair<Keys, Values> unique_by_key(const routed_policy& policy, Keys first, Keys last,
                                         Values values, Equal are_same = {}) {
  return overloads::unique_by_key_copy(policy, first, last, values, first, values, are_same);
}

}  // namespace overloads
GPUCONTAINERS_DETAIL_END
