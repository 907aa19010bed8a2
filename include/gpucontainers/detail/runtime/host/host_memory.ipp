// Host back end: pinned and managed memory are ordinary memory.
#pragma once

#include <gpucontainers/detail/runtime/host/memory.ipp>
#include <gpucontainers/detail/runtime/memory_advice.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY void* try_allocate_pinned(std::size_t bytes, unsigned /*flags*/) {
  return try_allocate_device(bytes);
}
GPUCONTAINERS_DETAIL_BODY void free_pinned(void* block) { free_device(block); }
GPUCONTAINERS_DETAIL_BODY void* try_allocate_managed(std::size_t bytes) {
  return try_allocate_device(bytes);
}
GPUCONTAINERS_DETAIL_BODY void pin(void* /*first*/, std::size_t /*bytes*/) {}
GPUCONTAINERS_DETAIL_BODY void unpin(void* /*first*/) {}
GPUCONTAINERS_DETAIL_BODY bool is_pageable(const void* /*address*/) { return true; }
GPUCONTAINERS_DETAIL_BODY void* device_address(const void* pinned) noexcept {
  return const_cast<void*>(pinned);
}
GPUCONTAINERS_DETAIL_BODY bool has_concurrent_managed_access(int /*device*/) { return true; }
GPUCONTAINERS_DETAIL_BODY void prefetch(const void* /*first*/, std::size_t /*bytes*/,
                                        int /*device*/, bool /*to_host*/,
                                        native_stream /*stream*/) {}
GPUCONTAINERS_DETAIL_BODY void advise(const void* /*first*/, std::size_t /*bytes*/,
                                      memory_advice /*advice*/, int /*device*/) {}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
