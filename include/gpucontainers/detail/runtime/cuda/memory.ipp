// CUDA back end: device memory and pools.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.ipp>
#include <gpucontainers/detail/runtime/cuda/host_memory.ipp>
#include <gpucontainers/detail/runtime/cuda/stream.ipp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <mutex>
#include <utility>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

namespace backend {

/// A small `cudaMalloc`, the user's and Thrust's too, is cheap only while another small block is
/// alive. Each device has one of these.
struct small_block {
  std::mutex mutex;
  void* address = nullptr;
  context owner{};
};

GPUCONTAINERS_DETAIL_COLD_BODY void* try_allocate_device(std::size_t bytes) {
  const traced range = traced::allocation(bytes);
  const relaxed_capture_mode guard;
  CUdeviceptr block = 0;
  const CUresult status = in_context([&] { return driver().allocate(&block, bytes); });
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return backend::has_allocated(status, "cuMemAlloc") ? reinterpret_cast<void*>(block) : nullptr;
}

GPUCONTAINERS_DETAIL_BODY void* try_allocate_pitched(std::size_t rows, std::size_t width,
                                                     std::size_t& pitch) {
  const traced range = traced::allocation(rows * width);
  const relaxed_capture_mode guard;
  void* block = nullptr;
  const auto call = [&] { return cudaMallocPitch(&block, &pitch, width, rows); };
  return backend::succeeds(call, cudaErrorMemoryAllocation, "cudaMallocPitch") ? block : nullptr;
}

GPUCONTAINERS_DETAIL_COLD_BODY void free_device(void* block) {
  const host_wait range = host_wait::in_free();
  const relaxed_capture_mode guard;
  backend::check(cudaFree(block), "cudaFree");
}

GPUCONTAINERS_DETAIL_COLD_BODY std::size_t bytes_of_malloc(const void* address) {
  const auto pointer = reinterpret_cast<CUdeviceptr>(address);
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  CUcontext owner = nullptr;
  CUmemoryPool pool = nullptr;
  unsigned type = 0;
  unsigned is_managed = 0;
  CUpointer_attribute wanted[] = {
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
      CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* answers[] = {&start, &bytes,     static_cast<void*>(&owner), static_cast<void*>(&pool),
                     &type,  &is_managed};
  backend::check(driver().pointer_attributes(std::size(wanted), wanted, answers, pointer),
                 "cuPointerGetAttributes");
  const bool is_malloc = type == CU_MEMORYTYPE_DEVICE && is_managed == 0 && pool == nullptr;
  return is_malloc && start == pointer && owner == owning_context().handle ? bytes : 0;
}

inline small_block& current_small_block() {
  return *this_process().small_blocks.get(current_device(), [] { return new small_block; });
}

GPUCONTAINERS_DETAIL_COLD_BODY void keep_small_block() {
  small_block& kept = current_small_block();
  const std::scoped_lock lock(kept.mutex);
  if (is_alive(kept.owner)) return;
  kept.address = try_allocate_device(1);
  if (kept.address != nullptr) kept.owner = owning_context();
}

GPUCONTAINERS_DETAIL_COLD_BODY void free_small_block() {
  small_block& kept = current_small_block();
  std::unique_lock<std::mutex> lock(kept.mutex);
  void* const address = is_alive(std::exchange(kept.owner, context{})) ? kept.address : nullptr;
  lock.unlock();
  if (address != nullptr) free_device(address);
}

GPUCONTAINERS_DETAIL_BODY bool try_synchronize_device(bool is_relaxed) {
  keep_small_block();
  const relaxed_capture_mode guard(is_relaxed);
  const host_wait waiting("a wait for the device, as in a blocking free", wait_reason::free);
  CUdeviceptr token = 0;
  if (backend::has_allocated(in_context([&] { return driver().allocate(&token, 1); }),
                             "cuMemAlloc")) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    backend::check(cudaFree(reinterpret_cast<void*>(token)), "cudaFree");
  } else if (void* const pinned = try_allocate_pinned(1, 0)) {
    backend::check(cudaFreeHost(pinned), "cudaFreeHost");
  } else {
    return false;
  }
  return true;
}

GPUCONTAINERS_DETAIL_COLD_BODY void show_frees_to_pools() {
  backend::succeeds(cudaDeviceSynchronize, cudaErrorStreamCaptureUnsupported,
                    "cudaDeviceSynchronize");
}

/// Free, then total.
inline std::pair<std::size_t, std::size_t> device_bytes() {
  const relaxed_capture_mode guard;
  std::pair<std::size_t, std::size_t> bytes;
  backend::check(cudaMemGetInfo(&bytes.first, &bytes.second), "cudaMemGetInfo");
  return bytes;
}

GPUCONTAINERS_DETAIL_BODY std::size_t free_device_bytes() { return device_bytes().first; }
GPUCONTAINERS_DETAIL_BODY std::size_t total_device_bytes() { return device_bytes().second; }

GPUCONTAINERS_DETAIL_COLD_BODY void set_release_threshold(native_pool pool, std::size_t bytes) {
  const relaxed_capture_mode guard;
  std::uint64_t threshold = bytes;
  backend::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
                 "cudaMemPoolSetAttribute");
}

GPUCONTAINERS_DETAIL_COLD_BODY native_pool create_pool(int device) {
  if (backend::device_attribute(cudaDevAttrMemoryPoolsSupported, device) == 0) return nullptr;
  const relaxed_capture_mode guard;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  native_pool pool = nullptr;
  backend::check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
  backend::set_release_threshold(pool, SIZE_MAX);
  return pool;
}

GPUCONTAINERS_DETAIL_BODY void grant_access(native_pool pool, int owner, int peer) {
  const relaxed_capture_mode guard;
  backend::succeeds([&] { return cudaDeviceEnablePeerAccess(owner, 0); },
                    cudaErrorPeerAccessAlreadyEnabled, "cudaDeviceEnablePeerAccess");
  if (pool == nullptr) return;
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, peer},
                                 cudaMemAccessFlagsProtReadWrite};
  backend::check(cudaMemPoolSetAccess(pool, &access, 1), "cudaMemPoolSetAccess");
}

GPUCONTAINERS_DETAIL_BODY void* try_allocate_pooled(native_pool pool, std::size_t bytes,
                                                    native_stream stream) {
  // This and the free go straight to the driver: they are most of the cost of a temporary.
  const traced range = traced::allocation(bytes);
  const relaxed_capture_mode guard;
  CUdeviceptr block = 0;
  const CUresult status =
      in_context([&] { return driver().allocate_pooled(&block, bytes, pool, stream); });
  if (!backend::has_allocated(status, "cuMemAllocFromPoolAsync")) return nullptr;
  return reinterpret_cast<void*>(block);  // NOLINT(performance-no-int-to-ptr)
}

GPUCONTAINERS_DETAIL_BODY void free_pooled(void* block, native_stream stream) {
  const traced range = traced::free();
  const relaxed_capture_mode guard;
  const auto address = reinterpret_cast<CUdeviceptr>(block);
  check_in_context([&] { return driver().free_pooled(address, stream); }, "cuMemFreeAsync");
}

GPUCONTAINERS_DETAIL_COLD_BODY void trim_pool(native_pool pool, std::size_t keep_bytes) {
  const relaxed_capture_mode guard;
  backend::check(cudaMemPoolTrimTo(pool, keep_bytes), "cudaMemPoolTrimTo");
}

GPUCONTAINERS_DETAIL_COLD inline std::size_t pool_bytes(native_pool pool, cudaMemPoolAttr which) {
  const relaxed_capture_mode guard;
  std::uint64_t bytes = 0;
  backend::check(cudaMemPoolGetAttribute(pool, which, &bytes), "cudaMemPoolGetAttribute");
  return bytes;
}

GPUCONTAINERS_DETAIL_BODY std::size_t reserved_bytes(native_pool pool) {
  return backend::pool_bytes(pool, cudaMemPoolAttrReservedMemCurrent);
}
GPUCONTAINERS_DETAIL_BODY std::size_t used_bytes(native_pool pool) {
  return backend::pool_bytes(pool, cudaMemPoolAttrUsedMemCurrent);
}

GPUCONTAINERS_DETAIL_BODY bool is_graph_memory(native_stream stream, const void* address) {
  auto* const graph = backend::captured_graph(stream);
  if (graph == nullptr) return false;
  std::size_t count = 0;
  backend::check(cudaGraphGetNodes(graph, nullptr, &count), "cudaGraphGetNodes");
  if (count == 0) return false;
  std::vector<cudaGraphNode_t> nodes(count);
  backend::check(cudaGraphGetNodes(graph, nodes.data(), &count), "cudaGraphGetNodes");
  return std::any_of(nodes.rbegin(), nodes.rend(), [&](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    backend::check(cudaGraphNodeGetType(node, &type), "cudaGraphNodeGetType");
    if (type != cudaGraphNodeTypeMemAlloc) return false;
    cudaMemAllocNodeParams block{};
    backend::check(cudaGraphMemAllocNodeGetParams(node, &block), "cudaGraphMemAllocNodeGetParams");
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(block.dptr) <
           block.bytesize;
  });
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
