// Thrust's partitions with one wait, and the count written straight to the host: see routing.hpp.
#pragma once

#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/thrust/selections.hpp>

#include <thrust/pair.h>

#include <cstdint>
#include <cub/device/device_partition.cuh>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {

/// Tests the elements themselves, or those of a stencil.
template <class It, class Predicate, class Selected, class To, class = this_build>
auto split(const bound_stream& on, const It& first, std::size_t count, const Selected& selected,
           const To& to, const Predicate& keeps) {
  return detail::select_by_value<cub::DevicePartition>(on, first, count, keeps, selected, to);
}

template <class It, class Stencil, class Predicate, class Selected, class To, class = this_build>
auto split(const bound_stream& on, const It& first, std::size_t count, const Selected& selected,
           const To& to, const Stencil& stencil, const Predicate& keeps) {
  return detail::select_by_index<cub::DevicePartition>(
      on, first, count, element_test<Stencil, Predicate>{stencil, keeps}, selected, to);
}

/// Reads what CUB has split, which has the rejected elements in reverse order.
template <class T>
struct split_elements {
  static constexpr std::size_t read_bytes = sizeof(T);

  const T* elements;
  std::size_t count;
  const std::int64_t* kept;
  bool is_stable;

  __device__ T operator()(std::size_t i) const {
    const auto middle = static_cast<std::size_t>(*kept);
    return elements[is_stable && i >= middle ? count - 1 - (i - middle) : i];
  }
};

template <class It>
struct partitioned_output : range_output<It> {
  const std::int64_t* kept;
  std::int64_t* kept_on_host;

  __device__ void set_size(std::size_t /*count*/) const { *kept_on_host = *kept; }
};

template <class It, class... Test>
It partition_in_place(const routed_policy& policy, bool is_stable, const It& first, const It& last,
                      const Test&... test) {
  using T = value_type_of<It>;
  const std::size_t count = detail::length_between(first, last);
  if (count == 0) return first;
  const bound_stream on = gpucontainers_stream_of(policy);
  result_slot<std::int64_t> slot(on);
  const device_scratch<T> elements(on, count);
  const device_scratch<std::int64_t> kept(on, 1);
  overloads::split(on, first, count, kept.get(), elements.get(), test...);
  detail::write_below(on, {count}, split_elements<T>{elements.get(), count, kept.get(), is_stable},
                      partitioned_output<It>{{first}, kept.get(), slot.get()});
  return detail::advanced(first, static_cast<std::size_t>(slot.read()));
}

template <class It, class... Stencil>
using if_partitioned = require<is_bytewise<value_type_of<It>> &&
                               (is_random_access<It> && ... && is_random_access<Stencil>)>;

template <class It, class Predicate, if_partitioned<It> = 0>
It partition(const routed_policy& policy, It first, It last, Predicate keeps) {
  return overloads::partition_in_place(policy, false, first, last, keeps);
}

template <class It, class Stencil, class Predicate, if_partitioned<It, Stencil> = 0>
It partition(const routed_policy& policy, It first, It last, Stencil stencil, Predicate keeps) {
  return overloads::partition_in_place(policy, false, first, last, stencil, keeps);
}

template <class It, class Predicate, if_partitioned<It> = 0>
It stable_partition(const routed_policy& policy, It first, It last, Predicate keeps) {
  return overloads::partition_in_place(policy, true, first, last, keeps);
}

template <class It, class Stencil, class Predicate, if_partitioned<It, Stencil> = 0>
It stable_partition(const routed_policy& policy, It first, It last, Stencil stencil,
                    Predicate keeps) {
  return overloads::partition_in_place(policy, true, first, last, stencil, keeps);
}

template <class It, class Kept, class Rejected, class... Test>
thrust::pair<Kept, Rejected> partition_to(const routed_policy& policy, const It& first,
                                          const It& last, const Kept& kept,
                                          const Rejected& rejected, const Test&... test) {
  const std::size_t count = detail::length_between(first, last);
  const cub::detail::select::partition_distinct_output_t<Kept, Rejected> both{kept, rejected};
  const std::size_t middle = overloads::split(gpucontainers_stream_of(policy), first, count,
                                              count_on_host{}, both, test...);
  return {detail::advanced(kept, middle), detail::advanced(rejected, count - middle)};
}

template <class It, class Kept, class Rejected, class Predicate,
          if_selectable<It, Kept, Rejected> = 0>
thrust::pair<Kept, Rejected> stable_partition_copy(const routed_policy& policy, It first, It last,
                                                   Kept kept, Rejected rejected, Predicate keeps) {
  return overloads::partition_to(policy, first, last, kept, rejected, keeps);
}

template <class It, class Stencil, class Kept, class Rejected, class Predicate,
          if_selectable<It, Stencil, Kept, Rejected> = 0>
thrust::pair<Kept, Rejected> stable_partition_copy(const routed_policy& policy, It first, It last,
                                                   Stencil stencil, Kept kept, Rejected rejected,
                                                   Predicate keeps) {
  return overloads::partition_to(policy, first, last, kept, rejected, stencil, keeps);
}

template <class It, class Kept, class Rejected, class Predicate,
          if_selectable<It, Kept, Rejected> = 0>
thrust::pair<Kept, Rejected> partition_copy(const routed_policy& policy, It first, It last,
                                            Kept kept, Rejected rejected, Predicate keeps) {
  return overloads::partition_to(policy, first, last, kept, rejected, keeps);
}

template <class It, class Stencil, class Kept, class Rejected, class Predicate,
          if_selectable<It, Stencil, Kept, Rejected> = 0>
thrust::pair<Kept, Rejected> partition_copy(const routed_policy& policy, It first, It last,
                                            Stencil stencil, Kept kept, Rejected rejected,
                                            Predicate keeps) {
  return overloads::partition_to(policy, first, last, kept, rejected, stencil, keeps);
}

}  // namespace overloads
GPUCONTAINERS_DETAIL_END
