// Stable selections by CUB, for the host or on the device. Only for nvcc.
//
// Each takes `selected`, which is an iterator for the number of elements kept or `count_on_host`,
// and then the destination, or none to pack the source. `Cub` is `DeviceSelect`, or
// `DevicePartition` to write the rejected elements too.
#pragma once

#include <gpucontainers/detail/kernels/cub_call.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cstdint>
#include <cub/device/device_select.cuh>
#include <cuda/std/iterator>

GPUCONTAINERS_DETAIL_BEGIN

/// Makes a selection wait for the stream and return its count.
struct count_on_host {};

template <class Call>
std::size_t run_selection(const bound_stream& on, std::size_t count, count_on_host /*selected*/,
                          const Call& call) {
  return count != 0 ? static_cast<std::size_t>(detail::count_to_host(on, call)) : 0;
}

template <class Selected, class Call>
void run_selection(const bound_stream& on, std::size_t /*count*/, const Selected& selected,
                   const Call& call) {
  const auto counting = [&](void* scratch, std::size_t& bytes) {
    return call(scratch, bytes, selected);
  };
  cub_scratch(on, counting).run(counting);
}

/// Keeps element `i` if `keeps(i)`.
template <class Cub = cub::DeviceSelect, class It, class Test, class Selected, class... To>
auto select_by_index(const bound_stream& on, const It& first, std::size_t count, const Test& keeps,
                     const Selected& selected, const To&... to) {
  using indices = thrust::counting_iterator<std::int64_t>;
  const thrust::transform_iterator<Test, indices, bool, bool> flags(indices(0), keeps);
  return detail::run_selection(on, count, selected,
                               [&](void* scratch, std::size_t& bytes, auto number) {
                                 return Cub::Flagged(scratch, bytes, first, flags, to..., number,
                                                     static_cast<std::int64_t>(count), on.handle);
                               });
}

/// Newer versions of CUB ask the host what a predicate returns and what an iterator reads. It
/// cannot tell the first of a `__device__` lambda.
template <class Predicate>
struct cub_predicate {
  mutable Predicate predicate;

  template <class... Ts>
  __device__ bool operator()(Ts&&... elements) const {
    return static_cast<bool>(predicate(static_cast<Ts&&>(elements)...));
  }
};

template <class Cub = cub::DeviceSelect, class It, class Predicate, class Selected, class... To>
auto select_by_value(const bound_stream& on, const It& first, std::size_t count,
                     const Predicate& keeps, const Selected& selected, const To&... to) {
  if constexpr (cuda::std::indirectly_readable<It>) {
    return detail::run_selection(
        on, count, selected, [&](void* scratch, std::size_t& bytes, auto number) {
          return Cub::If(scratch, bytes, first, to..., number, static_cast<std::int64_t>(count),
                         cub_predicate<Predicate>{keeps}, on.handle);
        });
  } else {
    return detail::select_by_index<Cub>(on, first, count, element_test<It, Predicate>{first, keeps},
                                        selected, to...);
  }
}

GPUCONTAINERS_DETAIL_END
