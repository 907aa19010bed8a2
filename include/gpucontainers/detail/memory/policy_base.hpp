// What each back end's Thrust policies derive from, and the stream that one names.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <thrust/system/cuda/execution_policy.h>
#else
#include <thrust/execution_policy.h>
#endif

GPUCONTAINERS_DETAIL_BEGIN

#if GPUCONTAINERS_CUDA_BACKEND

/// The base of a policy that runs on the device. `thrust::device_execution_policy` would do, but
/// its header brings in every algorithm of the host system.
template <class Derived>
using policy_base = thrust::cuda::execution_policy<Derived>;

template <class Policy>
backend::native_stream stream_of_policy(policy_base<Policy>& policy) {
  return thrust::cuda_cub::stream(policy);
}

#else

template <class Derived>
using policy_base = thrust::device_execution_policy<Derived>;

template <class Policy>
backend::native_stream stream_of_policy(thrust::execution_policy<Policy>& /*policy*/) {
  return default_stream();
}

#endif

GPUCONTAINERS_DETAIL_END
