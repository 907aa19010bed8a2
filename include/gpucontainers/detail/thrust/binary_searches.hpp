// Thrust's searches of a sorted range: see routing.hpp. Thrust builds `equal_range` on these.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/core/known_operators.hpp>
#include <gpucontainers/detail/kernels/binary_search.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <climits>
#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {

template <class It, class T>
using if_single_search =
    require<is_random_access<It> && is_bytewise<T> && !std::is_array_v<T> &&
            std::is_copy_constructible_v<T> && sizeof(T) <= threshold::kernel_value_bytes>;

template <bound Wanted, class It, class T, class Less>
std::size_t find_bound(const routed_policy& policy, const It& first, const It& last, const T& value,
                       const Less& less) {
  return detail::bound_to_host<Wanted>(gpucontainers_stream_of(policy), first,
                                       detail::length_between(first, last), value, less);
}

template <class It, class T, class Less = cuda::std::less<>, if_single_search<It, T> = 0>
It lower_bound(const routed_policy& policy, It first, It last, const T& value, Less less = {}) {
  return detail::advanced(first,
                          overloads::find_bound<bound::lower>(policy, first, last, value, less));
}

template <class It, class T, class Less = cuda::std::less<>, if_single_search<It, T> = 0>
It upper_bound(const routed_policy& policy, It first, It last, const T& value, Less less = {}) {
  return detail::advanced(first,
                          overloads::find_bound<bound::upper>(policy, first, last, value, less));
}

template <class It, class T, class Less = cuda::std::less<>, if_single_search<It, T> = 0>
bool binary_search(const routed_policy& policy, It first, It last, const T& value, Less less = {}) {
  return overloads::find_bound<bound::presence>(policy, first, last, value, less) != 0;
}

template <class T>
inline constexpr bool is_searched_number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <class It, class Needles, class To, class Less>
using if_narrowed_search =
    require<layout_of<It>::is_contiguous && is_searched_number<value_type_of<It>> &&
            is_random_access<Needles> && is_searched_number<value_type_of<Needles>> &&
            is_random_access<To> && is_less<Less, value_type_of<It>>>;

template <bound Wanted, class Algorithm, class It, class Needles, class To, class Less>
To find_bounds(const routed_policy& policy, const It& first, const It& last, const Needles& needles,
               const Needles& needles_end, const To& to, const Less& less) {
  const std::size_t count = detail::length_between(first, last);
  const std::size_t needle_count = detail::length_between(needles, needles_end);
  if (needle_count < threshold::narrowed_needles || count > UINT_MAX) {
    return Algorithm::run(left_to_thrust(policy), first, last, needles, needles_end, to, less);
  }
  using T = value_type_of<It>;
  using key =
      std::conditional_t<is_less<Less, void>, std::common_type_t<T, value_type_of<Needles>>, T>;
  const bound_stream on = gpucontainers_stream_of(policy);
  detail::run_call(on, [&] {
    detail::search_for_each<Wanted, key, T>(
        on, detail::for_kernel(first), static_cast<unsigned>(count), needles, needle_count, to);
  });
  return detail::advanced(to, needle_count);
}

template <class It, class Needles, class To, class Less = cuda::std::less<>,
          if_iterators<Needles, To> = 0, if_narrowed_search<It, Needles, To, Less> = 0>
To lower_bound(const routed_policy& policy, It first, It last, Needles needles, Needles needles_end,
               To to, Less less = {}) {
  return overloads::find_bounds<bound::lower, lower_bound_algorithm>(policy, first, last, needles,
                                                                     needles_end, to, less);
}

template <class It, class Needles, class To, class Less = cuda::std::less<>,
          if_iterators<Needles, To> = 0, if_narrowed_search<It, Needles, To, Less> = 0>
To upper_bound(const routed_policy& policy, It first, It last, Needles needles, Needles needles_end,
               To to, Less less = {}) {
  return overloads::find_bounds<bound::upper, upper_bound_algorithm>(policy, first, last, needles,
                                                                     needles_end, to, less);
}

template <class It, class Needles, class To, class Less = cuda::std::less<>,
          if_iterators<Needles, To> = 0, if_narrowed_search<It, Needles, To, Less> = 0>
To binary_search(const routed_policy& policy, It first, It last, Needles needles,
                 Needles needles_end, To to, Less less = {}) {
  return overloads::find_bounds<bound::presence, binary_search_algorithm>(
      policy, first, last, needles, needles_end, to, less);
}

}  // namespace overloads
GPUCONTAINERS_DETAIL_END
