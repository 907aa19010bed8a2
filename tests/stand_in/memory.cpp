// The runtime's allocations. A free under queued work is a violation, since none is promised to
// wait.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "stand_in/machine.hpp"

using namespace stand_in;

namespace {

int device_of(cudaMemPool_t pool) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(pool)) - 1;
}

cudaError_t allocate(machine& gpu, void** first, allocation block) {
  gpu.start();
  device& owner = gpu.devices[block.device];
  const std::size_t taken = block.type == cudaMemoryTypeDevice ? owner.used : 0;
  if (gpu.fault != cudaSuccess || is_failing(call::allocation) ||
      block.bytes > device_bytes - taken || posix_memalign(first, 512, block.bytes) != 0) {
    return gpu.status(cudaErrorMemoryAllocation);
  }
  std::memset(*first, 0xa5, std::min<std::size_t>(block.bytes, 1U << 16U));
  if (block.type == cudaMemoryTypeDevice) owner.used += block.bytes;
  gpu.memory[static_cast<char*>(*first)] = block;
  return cudaSuccess;
}

/// Null, and a violation, unless `first` starts a live block that `is_right_kind` accepts.
template <class Test>
allocation* to_be_freed(machine& gpu, const void* first, const Test& is_right_kind) {
  const auto found = gpu.memory.find(static_cast<const char*>(first));
  if (found != gpu.memory.end() && !found->second.is_freed && is_right_kind(found->second)) {
    return &found->second;
  }
  gpu.violation("a block is freed twice, or by the wrong call");
  return nullptr;
}

cudaError_t free_now(const void* first, bool is_host, decltype(allocation::origin) origin) {
  const machine::access gpu;
  if (gpu->fault != cudaSuccess || first == nullptr) return gpu->status();
  const allocation* const block = to_be_freed(*gpu, first, [&](const allocation& found) {
    return found.origin == origin && (found.type == cudaMemoryTypeHost) == is_host;
  });
  if (block == nullptr) return gpu->status(cudaErrorInvalidValue);
  gpu->check_idle({first, block->bytes, true});
  gpu->erase(first);
  return cudaSuccess;
}

/// It waits for the device, as the real calls do, but too late to protect the block.
cudaError_t free_and_wait(const void* first, bool is_host) {
  const cudaError_t status = free_now(first, is_host, allocation::plain);
  const machine::access gpu;
  if (!is_ignored("device")) gpu->finish_device(machine::current_device);
  return gpu->status(status);
}

}  // namespace

cudaError_t cudaMalloc(void** first, std::size_t bytes) {
  return allocate(*machine::access(), first, {bytes, machine::current_device});
}

cudaError_t cudaMallocPitch(void** first, std::size_t* pitch, std::size_t width, std::size_t rows) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(first, *pitch * rows);
}

cudaError_t cudaMallocManaged(void** first, std::size_t bytes, unsigned /*flags*/) {
  return allocate(*machine::access(), first,
                  {bytes, machine::current_device, cudaMemoryTypeManaged});
}

cudaError_t cudaHostAlloc(void** first, std::size_t bytes, unsigned flags) {
  return allocate(*machine::access(), first,
                  {bytes, machine::current_device, cudaMemoryTypeHost, allocation::plain, flags});
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* address) {
  *flags = machine::access()->find(address)->flags;
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* first, std::size_t bytes, unsigned /*flags*/) {
  const machine::access gpu;
  if (gpu->find(first) != nullptr) return gpu->status(cudaErrorHostMemoryAlreadyRegistered);
  gpu->memory[static_cast<char*>(first)] = {bytes, machine::current_device, cudaMemoryTypeHost,
                                            allocation::registered};
  return gpu->status();
}

cudaError_t cudaFree(void* first) { return free_and_wait(first, false); }
cudaError_t cudaFreeHost(void* first) { return free_and_wait(first, true); }

cudaError_t cudaHostUnregister(void* first) {
  return free_now(first, true, allocation::registered);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const machine::access gpu;
  gpu->start();
  const device& own = gpu->devices[machine::current_device];
  const std::size_t kept = std::max(own.pool_used, std::min(own.pool_reserved, own.pool_threshold));
  *free = device_bytes - std::min(own.used + (kept - own.pool_used), device_bytes);
  *total = device_bytes;
  return gpu->status();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const machine::access gpu;
  *attributes = {};
  if (const allocation* const block = gpu->find(address)) {
    attributes->type = block->type;
    attributes->device = block->device;
    if (gpu->can_reach(machine::current_device, *block)) {
      attributes->devicePointer = handle_for<void*>(reinterpret_cast<std::uintptr_t>(address) |
                                                    (block->has_alias() ? alias_offset : 0));
    }
  }
  return gpu->status();
}

// Hints change no result.
cudaError_t cudaMemAdvise(const void*, std::size_t, cudaMemoryAdvise, cudaMemLocation) {
  return cudaSuccess;
}
cudaError_t cudaMemPrefetchAsync(const void*, std::size_t, cudaMemLocation, unsigned,
                                 cudaStream_t) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties->location.id == plain_device) return cudaErrorNotSupported;
  *pool = handle_for<cudaMemPool_t>(static_cast<std::uintptr_t>(properties->location.id) + 1);
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* grant,
                                 std::size_t /*count*/) {
  machine::access()->devices[device_of(pool)].pool_peers.insert(grant->location.id);
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*threshold*/,
                                    void* bytes) {
  machine::access()->devices[device_of(pool)].pool_threshold = *static_cast<std::uint64_t*>(bytes);
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* bytes) {
  const machine::access gpu;
  const device& owner = gpu->devices[device_of(pool)];
  *static_cast<std::uint64_t*>(bytes) =
      which == cudaMemPoolAttrUsedMemCurrent
          ? owner.pool_used
          : std::max(owner.pool_used, std::min(owner.pool_reserved, owner.pool_threshold));
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t keep) {
  const machine::access gpu;
  device& owner = gpu->devices[device_of(pool)];
  owner.pool_reserved = std::max(owner.pool_used, std::min(owner.pool_reserved, keep));
  return gpu->status();
}

/// Both ends of a pooled block's life count as writes, so any use outside it is unordered.
cudaError_t cudaMallocFromPoolAsync(void** first, std::size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t handle) {
  const machine::access gpu;
  const cudaError_t status =
      allocate(*gpu, first, {bytes, device_of(pool), cudaMemoryTypeDevice, allocation::pooled});
  if (status != cudaSuccess) return status;
  device& owner = gpu->devices[device_of(pool)];
  owner.pool_reserved = std::max(owner.pool_reserved, owner.pool_used += bytes);
  gpu->submit(gpu->id_of(handle), {{*first, bytes, true}}, [] {});
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* first, cudaStream_t handle) {
  const machine::access gpu;
  allocation* const block = to_be_freed(*gpu, first, [](const allocation& found) {
    return found.type == cudaMemoryTypeDevice && found.origin != allocation::mapped;
  });
  if (block == nullptr) return gpu->status(cudaErrorInvalidValue);
  block->is_freed = true;
  const std::uintptr_t id = gpu->id_of(handle);
  const bool is_idle = gpu->frontier(id).empty();
  gpu->submit(id, {{first, block->bytes, true}}, [&state = *gpu, first] { state.erase(first); });
  // A free is no work for the GPU, so it leaves an idle stream idle.
  if (is_idle) gpu->finish(gpu->frontier(id));
  return gpu->status();
}
