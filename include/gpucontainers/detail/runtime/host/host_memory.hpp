// Host back end: pinned and managed memory are ordinary memory.
#pragma once

#include <gpucontainers/detail/runtime/host/memory.hpp>
#include <gpucontainers/detail/runtime/memory_advice.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

inline void* try_allocate_pinned(std::size_t bytes, unsigned /*flags*/) {
  return try_allocate_device(bytes);
}
inline void free_pinned(void* block) { free_device(block); }
inline void* try_allocate_managed(std::size_t bytes) { return try_allocate_device(bytes); }
inline void pin(void* /*first*/, std::size_t /*bytes*/) {}
inline void unpin(void* /*first*/) {}
inline bool is_pageable(const void* /*address*/) { return true; }
inline void* device_address(const void* pinned) noexcept { return const_cast<void*>(pinned); }
inline bool has_concurrent_managed_access(int /*device*/) { return true; }
inline void prefetch(const void* /*first*/, std::size_t /*bytes*/, int /*device*/, bool /*to_host*/,
                     native_stream /*stream*/) {}
inline void advise(const void* /*first*/, std::size_t /*bytes*/, memory_advice /*advice*/,
                   int /*device*/) {}

}  // namespace backend
GPUCONTAINERS_DETAIL_END
