// Thrust's selections, with the count written straight to the host: see routing.hpp.
#pragma once

#include <gpucontainers/algorithm/detail/cub_call.hpp>
#include <gpucontainers/algorithm/detail/element_reads.hpp>
#include <gpucontainers/algorithm/detail/thrust/routing.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>
#include <cub/device/device_select.cuh>
#include <type_traits>

namespace gpucontainers::detail::served {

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

}  // namespace gpucontainers::detail::served
