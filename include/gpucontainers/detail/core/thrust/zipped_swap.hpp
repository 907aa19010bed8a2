// On the host back end, CCCL 3.0 swaps two elements of a zip by copying one over the other. Thrust
// finds this overload for zips of our iterators, in `swap_ranges` and in `reverse`.
#pragma once

#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>

#if !GPUCONTAINERS_CUDA_BACKEND

#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

GPUCONTAINERS_DETAIL_BEGIN

template <class Policy, class... Ts, memory_space... Spaces, class Other>
Other swap_ranges(thrust::execution_policy<Policy>& /*policy*/,
                  thrust::zip_iterator<thrust::tuple<vector_iterator<Ts, Spaces>...>> first,
                  thrust::zip_iterator<thrust::tuple<vector_iterator<Ts, Spaces>...>> last,
                  Other other) {
  for (; first != last; ++first, ++other) {
    const thrust::tuple<Ts...> own(*first);
    *first = *other;
    *other = own;
  }
  return other;
}

GPUCONTAINERS_DETAIL_END

#endif
