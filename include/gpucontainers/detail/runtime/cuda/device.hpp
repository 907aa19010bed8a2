// CUDA back end: devices.
#pragma once

#include <gpucontainers/detail/runtime/cuda/driver.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

/// Whether the CPU can dereference device memory.
inline constexpr bool device_is_host = false;

inline int device_count() { return driver().device_count; }

inline int current_device() {
  int device = 0;
  if (device_count() > 1) backend::check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline void set_device(int device) { backend::check(cudaSetDevice(device), "cudaSetDevice"); }

/// What a thread had current: a device, and on it the primary context, one of the user's or none.
struct selection {
  int device = 0;
  CUcontext context = nullptr;
};

GPUCONTAINERS_DETAIL_COLD inline selection current_selection() {
  selection current{current_device()};
  backend::check(driver().current_context(&current.context), "cuCtxGetCurrent");
  return current;
}

inline void restore(const selection& saved) {
  if (saved.context == nullptr) return set_device(saved.device);
  backend::check(driver().set_context(saved.context), "cuCtxSetCurrent");
}

inline bool can_access_peer(int device, int owner) {
  int can = 0;
  backend::check(cudaDeviceCanAccessPeer(&can, device, owner), "cudaDeviceCanAccessPeer");
  return can != 0;
}

inline bool is_in_use(int device) {
  unsigned flags = 0;
  int is_active = 0;
  backend::check(driver().primary_context_state(device, &flags, &is_active),
                 "cuDevicePrimaryCtxGetState");
  return is_active != 0;
}

/// Whether this thread has a context that is not the dead primary one that a reset leaves current.
inline bool has_context() {
  unsigned long long id = 0;
  CUcontext current = current_selection().context;
  return current != nullptr && driver().context_id(current, &id) == CUDA_SUCCESS;
}

/// Whether the process has any context, without starting one.
inline bool has_started() {
  bool has = has_context();
  for (int device = 0; device < device_count(); ++device) has = has || is_in_use(device);
  return has;
}

/// One life of a device's context. `cudaDeviceReset` keeps the handle and changes the id.
struct context {
  CUcontext handle;
  unsigned long long id;

  friend bool operator==(const context& a, const context& b) noexcept { return a.id == b.id; }
};

GPUCONTAINERS_DETAIL_OUTLINED inline context current_context() {
  const driver_functions& functions = driver();
  context current{};
  check_in_context(
      [&] {
        const CUresult status = functions.current_context(&current.handle);
        return status != CUDA_SUCCESS ? status : functions.context_id(current.handle, &current.id);
      },
      "cuCtxGetId");
  return current;
}

GPUCONTAINERS_DETAIL_COLD inline context look_up_owning_context(const context& current) {
  const driver_functions& functions = driver();
  CUgreenCtx_st* green = nullptr;
  if (functions.stream_green_context != nullptr) {
    backend::check(functions.stream_green_context(cudaStreamLegacy, &green), "cuStreamGetGreenCtx");
  }
  if (green == nullptr) return current;
  // The green context has retained the primary one, so this neither starts nor ends that.
  const int device = current_device();
  context primary{};
  backend::check(functions.retain_primary_context(&primary.handle, device),
                 "cuDevicePrimaryCtxRetain");
  const CUresult status = functions.context_id(primary.handle, &primary.id);
  backend::check(functions.release_primary_context(device), "cuDevicePrimaryCtxRelease");
  backend::check(status, "cuCtxGetId");
  return primary;
}

/// The context that owns the memory and the events made under the `current` one. That is itself,
/// or for a green context the primary one, which outlives it. A wait for the device covers all the
/// contexts that have one owner, and no others.
GPUCONTAINERS_DETAIL_OUTLINED inline context owning_context(
    const context& current = current_context()) {
  // The look-up would be a tenth of a small allocation, so each thread keeps its last answer.
  static thread_local context asked{};
  static thread_local context answer{};
  if (asked.handle == nullptr || !(asked == current)) {
    answer = look_up_owning_context(current);
    asked = current;
  }
  return answer;
}

/// A stream that exists without being made and that no capture bars: the thread's own. A green
/// context has none, so there it is the legacy stream.
GPUCONTAINERS_DETAIL_OUTLINED inline cudaStream_t spare_stream() noexcept {
  bool is_green = false;
  quietly([&] {
    const context current = current_context();
    is_green = !(owning_context(current) == current);
  });
  return is_green ? cudaStreamLegacy : cudaStreamPerThread;
}

inline void set_context(const context& chosen) {
  backend::check(driver().set_context(chosen.handle), "cuCtxSetCurrent");
}

/// Whether the streams, events and memory of a context still exist. Using their handles after a
/// reset, or while the process exits, can crash inside the driver.
GPUCONTAINERS_DETAIL_OUTLINED inline bool is_alive(const context& noted) noexcept {
  unsigned long long id = 0;
  const auto ask = [&] {
    if (driver().context_id(noted.handle, &id) != CUDA_SUCCESS) id = ~noted.id;
  };
  return noted.handle != nullptr && !is_exiting() && quietly(ask) && id == noted.id;
}

inline int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  backend::check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

GPUCONTAINERS_DETAIL_COLD inline context context_of(cudaStream_t stream) {
  context found{};
  check_in_context([&] { return driver().stream_context(stream, &found.handle); },
                   "cuStreamGetCtx");
  backend::check(driver().context_id(found.handle, &found.id), "cuCtxGetId");
  return found;
}

/// Goes through the stream's context, because cudaStreamGetDevice would spoil a capture.
GPUCONTAINERS_DETAIL_COLD inline int look_up_device(cudaStream_t stream) {
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device();
  CUcontext owner = backend::context_of(stream).handle;
  backend::check(driver().push_context(owner), "cuCtxPushCurrent");
  CUdevice device = 0;
  const CUresult status = driver().context_device(&device);
  driver().pop_context(&owner);
  backend::check(status, "cuCtxGetDevice");
  return device;
}

GPUCONTAINERS_DETAIL_OUTLINED inline int device_of(cudaStream_t stream) {
  return device_count() == 1 ? 0 : backend::look_up_device(stream);
}

inline cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  backend::check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes;
}

GPUCONTAINERS_DETAIL_OUTLINED inline memory_space space_of_address(const void* address) {
  switch (attributes_of(address).type) {
    case cudaMemoryTypeDevice:
      return memory_space::device;
    case cudaMemoryTypeHost:
      return memory_space::pinned;
    case cudaMemoryTypeManaged:
      return memory_space::managed;
    default:
      return memory_space::pageable;
  }
}

/// False only if two addresses are sure to lie in different allocations. The driver knows nothing
/// of pageable memory, or of a graph's before it runs.
GPUCONTAINERS_DETAIL_COLD inline bool may_share_allocation(const void* a, const void* b) {
  const auto start_of = [](const void* address) {
    CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_RANGE_START_ADDR;
    CUdeviceptr start = 0;
    void* answer = &start;
    backend::check(
        driver().pointer_attributes(1, &wanted, &answer, reinterpret_cast<CUdeviceptr>(address)),
        "cuPointerGetAttributes");
    return start;
  };
  return start_of(a) == start_of(b);
}

inline int device_of_memory(const void* address) {
  return device_count() == 1 ? 0 : attributes_of(address).device;
}

/// The other GPU that holds `address` where the current one has no mapping of it, or else -1. The
/// address may be the end of its block.
inline int unmapped_owner(const void* address) {
  cudaPointerAttributes found = attributes_of(address);
  if (found.type == cudaMemoryTypeUnregistered) {
    found = attributes_of(static_cast<const char*>(address) - 1);
  }
  return found.type == cudaMemoryTypeDevice && found.devicePointer == nullptr ? found.device : -1;
}

}  // namespace backend
GPUCONTAINERS_DETAIL_END
