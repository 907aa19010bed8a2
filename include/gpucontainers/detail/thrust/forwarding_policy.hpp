// Handing a call back to Thrust under a system of the user's, or in a kernel under their allocator.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <thrust/memory.h>
#include <thrust/system/cuda/detail/util.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
/// Look-up finds these through the policy, and never through a user's iterators.
namespace forwarding {

/// Has the stream, the waits and the scratch memory of `Policy`, under a type that is not routed.
template <class Policy>
struct forwarding_policy : thrust::cuda_cub::execution_policy<forwarding_policy<Policy>> {
  GPUCONTAINERS_HOST_DEVICE explicit forwarding_policy(Policy& named) noexcept : policy(&named) {}

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE friend cudaStream_t get_stream(const forwarding_policy& self) {
    return thrust::cuda_cub::stream(*self.policy);
  }
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE friend bool must_perform_optional_stream_synchronization(
      const forwarding_policy& self) {
    return thrust::cuda_cub::must_perform_optional_synchronization(*self.policy);
  }
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE friend cudaError_t synchronize_stream(forwarding_policy& self) {
    return thrust::cuda_cub::synchronize(*self.policy);
  }

  Policy* policy;
};

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class T, class Policy>
GPUCONTAINERS_HOST_DEVICE thrust::pair<T*, std::ptrdiff_t> get_temporary_buffer(
    forwarding_policy<Policy>& self, std::ptrdiff_t count) {
  const auto block = thrust::get_temporary_buffer<T>(*self.policy, count);
  return {block.first.get(), block.second};
}

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Policy, class Pointer>
GPUCONTAINERS_HOST_DEVICE void return_temporary_buffer(forwarding_policy<Policy>& self,
                                                       Pointer block, std::ptrdiff_t count) {
  auto* const first = thrust::raw_pointer_cast(block);
  using pointer =
      thrust::pointer<std::remove_pointer_t<decltype(thrust::raw_pointer_cast(block))>, Policy>;
  thrust::return_temporary_buffer(*self.policy, pointer(first), count);
}

}  // namespace forwarding
GPUCONTAINERS_DETAIL_END
