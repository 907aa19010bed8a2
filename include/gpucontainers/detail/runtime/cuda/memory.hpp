// CUDA back end: device memory and pools. Each `try_` function returns null when
// memory has run out and throws on any other failure.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.hpp>
#include <gpucontainers/detail/runtime/cuda/host_memory.hpp>
#include <gpucontainers/detail/runtime/cuda/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// A small `cudaMalloc`, the user's and Thrust's too, is cheap only while another small block is
/// alive. Each device has one of these.
struct small_block {
  std::mutex mutex;
  void* address = nullptr;
  backend::context owner{};
};

GPUCONTAINERS_DETAIL_END

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

using native_pool = cudaMemPool_t;

/// What CUDA promises of every allocation.
inline constexpr std::size_t allocation_alignment = 256;

/// `cudaMalloc` through the driver, whose failure leaves the runtime's last error as it is.
GPUCONTAINERS_DETAIL_COLD inline void* try_allocate_device(std::size_t bytes) {
  const traced range("gpucontainers: allocate");
  const beside_capture guard;
  CUdeviceptr block = 0;
  const CUresult status = in_context([&] { return driver().allocate(&block, bytes); });
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return backend::has_allocated(status, "cuMemAlloc") ? reinterpret_cast<void*>(block) : nullptr;
}

inline void* try_allocate_pitched(std::size_t rows, std::size_t width, std::size_t& pitch) {
  const traced range("gpucontainers: allocate");
  const beside_capture guard;
  void* block = nullptr;
  const auto call = [&] { return cudaMallocPitch(&block, &pitch, width, rows); };
  return backend::succeeds(call, cudaErrorMemoryAllocation, "cudaMallocPitch") ? block : nullptr;
}

GPUCONTAINERS_DETAIL_COLD inline void free_device(void* block) {
  const traced range("gpucontainers: free");
  const beside_capture guard;
  backend::check(cudaFree(block), "cudaFree");
}

inline small_block& current_small_block() {
  return *this_process().small_blocks.get(current_device(), device_count(),
                                          [] { return new small_block; });
}

GPUCONTAINERS_DETAIL_COLD inline void keep_small_block() {
  small_block& kept = current_small_block();
  const std::scoped_lock lock(kept.mutex);
  if (is_alive(kept.owner)) return;
  kept.address = try_allocate_device(1);
  if (kept.address != nullptr) kept.owner = owning_context();
}

GPUCONTAINERS_DETAIL_COLD inline void free_small_block() {
  small_block& kept = current_small_block();
  std::unique_lock<std::mutex> lock(kept.mutex);
  void* const address = is_alive(std::exchange(kept.owner, context{})) ? kept.address : nullptr;
  lock.unlock();
  if (address != nullptr) free_device(address);
}

/// Waits for the device by freeing a block made for the purpose. That takes a few microseconds more
/// than `cudaDeviceSynchronize`, which spoils any capture in progress and can crash if another
/// thread is working on it. False, with no wait, when device and pinned memory have both run out.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_synchronize_device() {
  keep_small_block();
  const beside_capture guard;
  CUdeviceptr token = 0;
  if (backend::has_allocated(in_context([&] { return driver().allocate(&token, 1); }),
                             "cuMemAlloc")) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    backend::check(cudaFree(reinterpret_cast<void*>(token)), "cudaFree");
  } else if (void* const pinned = try_allocate_pinned(1, 0)) {
    free_pinned(pinned);
  } else {
    return false;
  }

  ++this_thread().counts.waits;
  return true;
}

/// The wait above shows a pool no free, and a pool gives back only what it has seen freed. This one
/// shows it those of every stream, and spoils any capture in progress.
GPUCONTAINERS_DETAIL_COLD inline void show_frees_to_pools() {
  backend::succeeds(cudaDeviceSynchronize, cudaErrorStreamCaptureUnsupported,
                    "cudaDeviceSynchronize");
}

/// Free, then total.
inline std::pair<std::size_t, std::size_t> device_bytes() {
  const beside_capture guard;
  std::pair<std::size_t, std::size_t> bytes;
  backend::check(cudaMemGetInfo(&bytes.first, &bytes.second), "cudaMemGetInfo");
  return bytes;
}

inline std::size_t free_device_bytes() { return device_bytes().first; }
inline std::size_t total_device_bytes() { return device_bytes().second; }

inline void set_release_threshold(native_pool pool, std::size_t bytes) {
  const beside_capture guard;
  std::uint64_t threshold = bytes;
  backend::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
                 "cudaMemPoolSetAttribute");
}

/// A pool that keeps all its idle memory; null where the device has no pools.
GPUCONTAINERS_DETAIL_COLD inline native_pool create_pool(int device) {
  if (backend::device_attribute(cudaDevAttrMemoryPoolsSupported, device) == 0) return nullptr;
  const beside_capture guard;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  native_pool pool = nullptr;
  backend::check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
  backend::set_release_threshold(pool, SIZE_MAX);
  return pool;
}

/// Lets kernels on `peer`, which must be current, use all the memory of `owner`, whose pool may be
/// null.
inline void grant_access(native_pool pool, int owner, int peer) {
  const beside_capture guard;
  backend::succeeds([&] { return cudaDeviceEnablePeerAccess(owner, 0); },
                    cudaErrorPeerAccessAlreadyEnabled, "cudaDeviceEnablePeerAccess");
  if (pool == nullptr) return;
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, peer},
                                 cudaMemAccessFlagsProtReadWrite};
  backend::check(cudaMemPoolSetAccess(pool, &access, 1), "cudaMemPoolSetAccess");
}

// These two go straight to the driver: they are most of the cost of a temporary on a stream.
inline void* try_allocate_pooled(native_pool pool, std::size_t bytes, native_stream stream) {
  const traced range("gpucontainers: allocate");
  const beside_capture guard;
  CUdeviceptr block = 0;
  const CUresult status =
      in_context([&] { return driver().allocate_pooled(&block, bytes, pool, stream); });
  if (!backend::has_allocated(status, "cuMemAllocFromPoolAsync")) return nullptr;
  return reinterpret_cast<void*>(block);  // NOLINT(performance-no-int-to-ptr)
}

inline void free_pooled(void* block, native_stream stream) {
  const traced range("gpucontainers: free");
  const beside_capture guard;
  const auto address = reinterpret_cast<CUdeviceptr>(block);
  check_in_context([&] { return driver().free_pooled(address, stream); }, "cuMemFreeAsync");
}

GPUCONTAINERS_DETAIL_COLD inline void trim_pool(native_pool pool, std::size_t keep_bytes) {
  const beside_capture guard;
  backend::check(cudaMemPoolTrimTo(pool, keep_bytes), "cudaMemPoolTrimTo");
}

GPUCONTAINERS_DETAIL_COLD inline std::size_t pool_bytes(native_pool pool, cudaMemPoolAttr which) {
  const beside_capture guard;
  std::uint64_t bytes = 0;
  backend::check(cudaMemPoolGetAttribute(pool, which, &bytes), "cudaMemPoolGetAttribute");
  return bytes;
}

inline std::size_t reserved_bytes(native_pool pool) {
  return backend::pool_bytes(pool, cudaMemPoolAttrReservedMemCurrent);
}
inline std::size_t used_bytes(native_pool pool) {
  return backend::pool_bytes(pool, cudaMemPoolAttrUsedMemCurrent);
}

}  // namespace backend
GPUCONTAINERS_DETAIL_END
