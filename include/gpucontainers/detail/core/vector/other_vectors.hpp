// Recognising the vectors that ours convert and compare with, and converting to them.
#pragma once

#include <gpucontainers/detail/core/copies/read_on_host.hpp>
#include <gpucontainers/detail/core/vector/thrust_host_construction.hpp>
#include <gpucontainers/detail/core/vector/thrust_vectors.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

template <class T, class A, memory_space PlainSpace>
class basic_vector;

template <class T, class A, memory_space PlainSpace>
void accept_own(const basic_vector<T, A, PlainSpace>*);
template <class T, class A>
void accept_foreign(const std::vector<T, A>*);
template <class T, class A>
void accept_foreign(const thrust_vector<T, A>*);
template <class T, class Vector>
void accept_foreign(const thrust_vector<T, seen_by_thrust<Vector>>*) = delete;

template <class V>
using own_vector = decltype(detail::accept_own(std::declval<const V*>()));
template <class V>
using foreign_vector = decltype(detail::accept_foreign(std::declval<const V*>()));

template <class T, class A>
void accept_thrusts(const thrust_vector<T, A>*);
template <class V>
using thrusts_vector = decltype(detail::accept_thrusts(std::declval<const V*>()));

/// Whether a `V` needs our conversion operator. Where there are kernels, Thrust's vectors have a
/// constructor for `thrust_source`, and g++ warns of a choice between the two.
template <class V>
using if_converts_to = require_per_compiler<is_detected<foreign_vector, V> &&
                                            !(has_kernels && is_detected<thrusts_vector, V>)>;

template <class V>
inline constexpr bool is_own_vector = is_detected<own_vector, V>;
template <class V>
inline constexpr bool is_any_vector = is_own_vector<V> || is_detected<foreign_vector, V>;

/// `V` is a vector other than `Own`, with elements that a `T` can be built from.
template <class V, class Own, class T>
using if_converts_from = require_per_compiler<
    std::conjunction_v<std::bool_constant<is_any_vector<V>>, std::negation<std::is_base_of<Own, V>>,
                       std::is_constructible<T, const typename V::value_type&>>>;

inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// A `V` with the values of a range, which has been read when this returns.
template <class V, class It>
V make_foreign_vector(const It& first, std::size_t count) {
  using target = typename V::iterator;
  if constexpr (runs_on_device<iterator_space<target>>) {
    if (count != 0) detail::wait_for_operands({}, detail::only_read(first));
    return V(first, detail::advanced(first, count));
  } else if constexpr (is_regional<It> &&
                       std::is_same_v<value_type_of<It>, typename V::value_type> &&
                       is_bytewise<value_type_of<It>> && !is_read_in_place<It> &&
                       layout_of<target>::is_contiguous &&
                       std::is_trivially_default_constructible_v<typename V::value_type>) {
    V result(count);
    if (count != 0)
      detail::copy_to_pageable(layout_of<target>::address(result.begin()), first, count);
    return result;
  } else {
    V result;
    result.reserve(count);
    detail::read_on_host(first, count,
                         [&](const auto& values, std::size_t /*offset*/, std::size_t length) {
                           if constexpr (std::is_copy_assignable_v<typename V::value_type>) {
                             result.insert(result.end(), values, detail::advanced(values, length));
                           } else {
                             std::copy_n(values, length, std::back_inserter(result));
                           }
                         });
    return result;
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
