// CUDA back end: pinned and managed memory.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.ipp>
#include <gpucontainers/detail/runtime/cuda/stream.ipp>
#include <gpucontainers/detail/runtime/memory_advice.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_COLD_BODY void* try_allocate_pinned(std::size_t bytes, unsigned flags) {
  const traced range = traced::allocation(bytes);
  const relaxed_capture_mode guard;
  void* block = nullptr;
  const CUresult status =
      in_context([&] { return driver().allocate_pinned(&block, bytes, flags); });
  return backend::has_allocated(status, "cuMemHostAlloc") ? block : nullptr;
}

GPUCONTAINERS_DETAIL_COLD_BODY void free_pinned(void* block) {
  const host_wait range = host_wait::in_free();
  const relaxed_capture_mode guard;
  backend::check(cudaFreeHost(block), "cudaFreeHost");
}

GPUCONTAINERS_DETAIL_COLD_BODY void* try_allocate_managed(std::size_t bytes) {
  const traced range = traced::allocation(bytes);
  const relaxed_capture_mode guard;
  void* block = nullptr;
  const auto call = [&] { return cudaMallocManaged(&block, bytes, cudaMemAttachGlobal); };
  return backend::succeeds(call, cudaErrorMemoryAllocation, "cudaMallocManaged") ? block : nullptr;
}

GPUCONTAINERS_DETAIL_BODY void pin(void* first, std::size_t bytes) {
  const relaxed_capture_mode guard;
  backend::check(cudaHostRegister(first, bytes, cudaHostRegisterPortable), "cudaHostRegister");
}

GPUCONTAINERS_DETAIL_BODY void unpin(void* first) {
  const relaxed_capture_mode guard;
  backend::check(cudaHostUnregister(first), "cudaHostUnregister");
}

GPUCONTAINERS_DETAIL_BODY bool is_pageable(const void* address) {
  return space_of_address(address) == memory_space::pageable;
}

GPUCONTAINERS_DETAIL_BODY void* device_address(const void* pinned) noexcept {
  void* address = nullptr;
  if (pinned != nullptr) quietly([&] { address = attributes_of(pinned).devicePointer; });
  return address != nullptr ? address : const_cast<void*>(pinned);
}

GPUCONTAINERS_DETAIL_BODY bool has_concurrent_managed_access(int device) {
  return backend::device_attribute(cudaDevAttrConcurrentManagedAccess, device) != 0;
}

#if CUDART_VERSION >= 13000
inline cudaMemLocation location(int device, bool is_host) noexcept {
  return {is_host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}
#else
inline int location(int device, bool is_host) noexcept {
  return is_host ? cudaCpuDeviceId : device;
}
#endif

GPUCONTAINERS_DETAIL_BODY void prefetch(const void* first, std::size_t bytes, int device,
                                        bool to_host, native_stream stream) {
  if (!has_concurrent_managed_access(device)) return;
  backend::refuse_capture(stream, "a prefetch");
#if CUDART_VERSION >= 13000
  const cudaError_t status =
      cudaMemPrefetchAsync(first, bytes, location(device, to_host), 0, stream);
#else
  const cudaError_t status = cudaMemPrefetchAsync(first, bytes, location(device, to_host), stream);
#endif
  backend::check(status, "cudaMemPrefetchAsync");
}

GPUCONTAINERS_DETAIL_BODY void advise(const void* first, std::size_t bytes, memory_advice advice,
                                      int device) {
  if (!has_concurrent_managed_access(device)) return;
  const relaxed_capture_mode guard;
  const auto give = [&](cudaMemoryAdvise hint, bool is_host) {
    backend::check(cudaMemAdvise(first, bytes, hint, location(device, is_host)), "cudaMemAdvise");
  };
  switch (advice) {
    case memory_advice::read_mostly:
      return give(cudaMemAdviseSetReadMostly, false);
    case memory_advice::prefer_device:
      return give(cudaMemAdviseSetPreferredLocation, false);
    case memory_advice::prefer_host:
      return give(cudaMemAdviseSetPreferredLocation, true);
    case memory_advice::accessed_by_device:
      return give(cudaMemAdviseSetAccessedBy, false);
    case memory_advice::accessed_by_host:
      return give(cudaMemAdviseSetAccessedBy, true);
    case memory_advice::none:
      give(cudaMemAdviseUnsetReadMostly, false);
      give(cudaMemAdviseUnsetPreferredLocation, false);
      give(cudaMemAdviseUnsetAccessedBy, false);
      return give(cudaMemAdviseUnsetAccessedBy, true);
  }
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
