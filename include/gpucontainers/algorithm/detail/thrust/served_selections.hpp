// Thrust's selections and keyed reductions, with the count written straight to the host: see
// routing.hpp.
#pragma once

#include <gpucontainers/algorithm/detail/cub_call.hpp>
#include <gpucontainers/algorithm/detail/element_reads.hpp>
#include <gpucontainers/algorithm/detail/thrust/numbers.hpp>
#include <gpucontainers/algorithm/detail/thrust/operators.hpp>
#include <gpucontainers/algorithm/detail/thrust/routing.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/pair.h>

#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <type_traits>

namespace gpucontainers::detail {

template <class... Its>
using if_selectable = require<(is_random_access<Its> && ...)>;

/// Stands for the destination of a selection that packs its source.
struct in_place {};

/// `select(scratch, bytes, ranges..., selected)` is one of CUB's. Returns the end of what it kept.
template <class It, class To, class Select>
auto run_selection(const routed_policy& policy, const It& first, const It& last, const To& to,
                   const Select& select) {
  const auto count = static_cast<std::int64_t>(length_between(first, last));
  const auto call = [&](void* scratch, std::size_t& bytes, std::int64_t* selected) {
    if constexpr (std::is_same_v<To, in_place>) {
      return select(scratch, bytes, count, selected);
    } else {
      return select(scratch, bytes, count, to, selected);
    }
  };
  const auto kept =
      static_cast<std::size_t>(count != 0 ? count_to_host(queue_of(policy), call) : 0);
  if constexpr (std::is_same_v<To, in_place>) {
    return advanced(first, kept);
  } else {
    return advanced(to, kept);
  }
}

/// Keeps element `i` if `keeps(i)`.
template <class It, class To, class Test>
auto select_by_index(const routed_policy& policy, It first, It last, To to, const Test& keeps) {
  using indices = thrust::counting_iterator<std::int64_t>;
  const thrust::transform_iterator<Test, indices, bool, bool> flags(indices(0), keeps);
  return run_selection(policy, first, last, to,
                       [&](void* scratch, std::size_t& bytes, std::int64_t count, auto... outputs) {
                         return cub::DeviceSelect::Flagged(scratch, bytes, first, flags, outputs...,
                                                           count, policy.stream().get());
                       });
}

template <class It, class To, class Predicate>
auto select_by_value(const routed_policy& policy, It first, It last, To to, Predicate keeps) {
  if constexpr (takes_cub_predicate<It>) {
    const auto select = [&](void* scratch, std::size_t& bytes, std::int64_t count,
                            auto... outputs) {
      return cub::DeviceSelect::If(scratch, bytes, first, outputs..., count,
                                   cub_predicate<Predicate>{keeps}, policy.stream().get());
    };
    return run_selection(policy, first, last, to, select);
  } else {
    return select_by_index(policy, first, last, to, element_test<It, Predicate>{first, keeps});
  }
}

template <class It, class To, class Predicate, if_selectable<It, To> = 0>
To copy_if(const routed_policy& policy, It first, It last, To to, Predicate keeps) {
  return select_by_value(policy, first, last, to, keeps);
}

template <class It, class Stencil, class To, class Predicate, if_selectable<It, Stencil, To> = 0>
To copy_if(const routed_policy& policy, It first, It last, Stencil stencil, To to,
           Predicate keeps) {
  return select_by_index(policy, first, last, to, element_test<Stencil, Predicate>{stencil, keeps});
}

template <class It, class To, class Predicate, if_selectable<It, To> = 0>
To remove_copy_if(const routed_policy& policy, It first, It last, To to, Predicate drops) {
  return copy_if(policy, first, last, to, negated<Predicate>{drops});
}

template <class It, class Stencil, class To, class Predicate, if_selectable<It, Stencil, To> = 0>
To remove_copy_if(const routed_policy& policy, It first, It last, Stencil stencil, To to,
                  Predicate drops) {
  return copy_if(policy, first, last, stencil, to, negated<Predicate>{drops});
}

template <class It, class To, class T, if_selectable<It, To> = 0, require<!std::is_array_v<T>> = 0>
To remove_copy(const routed_policy& policy, It first, It last, To to, const T& value) {
  return remove_copy_if(policy, first, last, to, is_equal_to<T>{value});
}

template <class It, class Predicate, if_selectable<It> = 0>
It remove_if(const routed_policy& policy, It first, It last, Predicate drops) {
  return select_by_value(policy, first, last, in_place{}, negated<Predicate>{drops});
}

template <class It, class Stencil, class Predicate, if_selectable<It, Stencil> = 0>
It remove_if(const routed_policy& policy, It first, It last, Stencil stencil, Predicate drops) {
  return select_by_index(policy, first, last, in_place{},
                         element_test<Stencil, negated<Predicate>>{stencil, {drops}});
}

template <class It, class T, if_selectable<It> = 0, require<!std::is_array_v<T>> = 0>
It remove(const routed_policy& policy, It first, It last, const T& value) {
  return remove_if(policy, first, last, is_equal_to<T>{value});
}

template <class It, class To, class Equal = cuda::std::equal_to<value_type_of<It>>,
          if_selectable<It, To> = 0>
To unique_copy(const routed_policy& policy, It first, It last, To to, Equal are_same = {}) {
  return select_by_index(policy, first, last, to, starts_run<It, Equal>{first, are_same});
}

template <class It, class Equal = cuda::std::equal_to<value_type_of<It>>, if_selectable<It> = 0>
It unique(const routed_policy& policy, It first, It last, Equal are_same = {}) {
  return select_by_index(policy, first, last, in_place{}, starts_run<It, Equal>{first, are_same});
}

template <class To, class T>
inline constexpr bool takes_as_is = is_random_access<To> &&
                                    (std::is_same_v<value_type_of<To>, T> ||
                                     std::is_same_v<To, thrust::discard_iterator<>>);

template <class Op, class T>
using keeps_type =
    std::enable_if_t<std::is_same_v<std::decay_t<std::invoke_result_t<Op, const T&, const T&>>, T>>;

/// CUB also applies the operators to the unwritten tail of its last tile, and has other rules than
/// Thrust for mixed types. Neither shows with these operators.
template <class Key, class Value, class Equal, class Op>
constexpr bool has_plain_operators() {
  if constexpr (is_made_of_numbers<Key> && is_bytewise<Value> && is_equality<Equal, Key> &&
                is_arithmetic_operator<Op, Value>) {
    return is_detected<keeps_type, Op, Value>;
  } else {
    return false;
  }
}

template <class Keys, class Values, class KeysTo, class ValuesTo,
          class Equal = cuda::std::equal_to<value_type_of<Keys>>,
          class Op = cuda::std::plus<value_type_of<Values>>, if_selectable<Keys, Values> = 0,
          require<takes_as_is<KeysTo, value_type_of<Keys>> &&
                  takes_as_is<ValuesTo, value_type_of<Values>> &&
                  has_plain_operators<value_type_of<Keys>, value_type_of<Values>, Equal, Op>()> = 0>
thrust::pair<KeysTo, ValuesTo> reduce_by_key(const routed_policy& policy, Keys first, Keys last,
                                             Values values, KeysTo keys_to, ValuesTo values_to,
                                             Equal are_same = {}, Op op = {}) {
  const std::size_t count = length_between(first, last);
  if (count == 0) return {keys_to, values_to};
  if (count > threshold::keyed_reduction_bytes / sizeof(value_type_of<Values>)) {
    return reduce_by_key_algorithm::run(left_to_thrust(policy), first, last, values, keys_to,
                                        values_to, are_same, op);
  }
  const auto runs = static_cast<std::size_t>(
      count_to_host(queue_of(policy), [&](void* scratch, std::size_t& bytes, std::int64_t* found) {
        return cub::DeviceReduce::ReduceByKey(scratch, bytes, first, keys_to, values, values_to,
                                              found, op, static_cast<int>(count),
                                              policy.stream().get());
      }));
  return {advanced(keys_to, runs), advanced(values_to, runs)};
}

}  // namespace gpucontainers::detail
