// Taking a Thrust call's scratch memory from its policy's allocator, or its system's overloads.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <thrust/memory.h>

#include <cstddef>
#include <memory>
#include <new>

GPUCONTAINERS_DETAIL_BEGIN

/// While the result lives, the thread's scratch memory is the policy's temporary buffers.
template <class Policy>
scratch_source scratch_of(Policy& policy, stream_ref stream) {
  const auto allocate = [](void* named, std::size_t bytes) -> void* {
    const auto count = static_cast<std::ptrdiff_t>(bytes);
    const auto block = thrust::get_temporary_buffer<char>(*static_cast<Policy*>(named), count);
    if (block.first.get() == nullptr) throw std::bad_alloc();
    if (block.second >= count) return block.first.get();
    thrust::return_temporary_buffer(*static_cast<Policy*>(named), block.first, block.second);
    throw std::bad_alloc();
  };
  const auto deallocate = [](void* named, void* block, std::size_t bytes) {
    thrust::return_temporary_buffer(*static_cast<Policy*>(named),
                                    thrust::pointer<char, Policy>(static_cast<char*>(block)),
                                    static_cast<std::ptrdiff_t>(bytes));
  };
  return {info_of(stream), std::addressof(policy), allocate, deallocate};
}

GPUCONTAINERS_DETAIL_END
