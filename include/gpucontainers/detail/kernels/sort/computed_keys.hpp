// Which keys the radix sort takes, and computing them for a comparison from `by`. Only for nvcc.
#pragma once

#include <gpucontainers/detail/core/compare_by.hpp>
#include <gpucontainers/detail/kernels/sort/packed_keys.hpp>

#include <cstddef>
#include <cuda/std/tuple>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class T, bool IsInteger = std::is_integral_v<T>>
inline constexpr bool is_number_key = std::is_same_v<T, float> || std::is_same_v<T, double>;
template <class T>
inline constexpr bool is_number_key<T, true> = !std::is_same_v<T, bool> && sizeof(T) <= 8;

template <class Key, class Compare>
inline constexpr bool is_radix_key = (is_number_key<Key> ||
                                      is_detected<packing_of, Key>)&&(is_less<Compare, Key> ||
                                                                      is_greater<Compare, Key>);

/// nvcc hides what a `__device__` lambda returns from its host pass. A `__device__` function that
/// returns `auto` seems to return `void` there, and so takes the merge sort too.
template <class Function>
inline constexpr bool is_device_lambda =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Function);
#else
    false;
#endif

/// A key that can be stored, where `cuda::std::tie` gives one of references.
template <class Key>
struct stored_key {
  using type = Key;
};
template <class... Members>
struct stored_key<cuda::std::tuple<Members...>> {
  using type = cuda::std::tuple<remove_cvref_t<Members>...>;
};

template <class Function, class Element>
using key_from = typename stored_key<
    remove_cvref_t<decltype(std::declval<Function&>()(std::declval<const Element&>()))>>::type;

template <class Order, class Element, class = void>
struct computed_key_for {};
template <class Function, class Compare, class Element>
struct computed_key_for<
    compare_by<Function, Compare>, Element,
    std::enable_if_t<std::conjunction_v<std::bool_constant<!is_device_lambda<Function>>,
                                        std::is_invocable<Function&, const Element&>>>>
    : std::enable_if<is_radix_key<key_from<Function, Element>, Compare>,
                     key_from<Function, Element>> {};

/// The type of an element's key, if `Order` is from `by` and the radix sort can stand in for it.
template <class Order, class Element>
using computed_key = typename computed_key_for<Order, Element>::type;

template <class Key, class It, class Function>
struct key_reader {
  static constexpr std::size_t read_bytes = sizeof(Key);

  It first;
  mutable Function key_of;

  __device__ Key operator()(std::size_t i) const {
    return detail::with_element<true>(first, i,
                                      [&](const auto& element) { return Key(key_of(element)); });
  }
};

template <class It, class Function, class Key, class = this_build>
void compute_keys(const bound_stream& on, const It& first, std::size_t count,
                  const Function& key_of, Key* keys) {
  detail::write_below(on, {count}, key_reader<Key, It, Function>{first, key_of},
                      range_output<Key*>{keys});
}

GPUCONTAINERS_DETAIL_END
