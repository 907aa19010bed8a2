// Taking a Thrust call's scratch memory from the allocator that its policy names.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <thrust/detail/execute_with_allocator_fwd.h>
#include <thrust/memory.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cstddef>
#include <new>

GPUCONTAINERS_DETAIL_BEGIN

/// Whether it is `thrust::cuda::par(allocator)` or the like, as RMM's policies are.
template <class Policy>
inline constexpr bool has_allocator = false;
template <class Allocator>
inline constexpr bool has_allocator<
    thrust::detail::execute_with_allocator<Allocator, thrust::cuda_cub::execute_on_stream_base>> =
    true;
template <class Allocator>
inline constexpr bool has_allocator<thrust::detail::execute_with_allocator<
    Allocator, thrust::cuda_cub::execute_on_stream_nosync_base>> = true;

/// While the result lives, the thread's scratch memory is that of the policy's allocator, if any.
template <class Policy>
auto scratch_of([[maybe_unused]] Policy& policy, [[maybe_unused]] stream_ref stream) {
  if constexpr (has_allocator<Policy>) {
    const auto allocate = [](void* named, std::size_t bytes) -> void* {
      const auto count = static_cast<std::ptrdiff_t>(bytes);
      const auto block = thrust::get_temporary_buffer<char>(*static_cast<Policy*>(named), count);
      if (block.first.get() == nullptr) throw std::bad_alloc();
      return block.first.get();
    };
    const auto deallocate = [](void* named, void* block, std::size_t bytes) {
      thrust::return_temporary_buffer(*static_cast<Policy*>(named),
                                      thrust::pointer<char, Policy>(static_cast<char*>(block)),
                                      static_cast<std::ptrdiff_t>(bytes));
    };
    return scratch_source(info_of(stream), &policy, allocate, deallocate);
  } else {
    return nullptr;
  }
}

GPUCONTAINERS_DETAIL_END
