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
  if (device_count() > 1) check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline void set_device(int device) { check(cudaSetDevice(device), "cudaSetDevice"); }

/// What a thread had current: a device, and on it the primary context, one of the user's or none.
struct selection {
  int device = 0;
  CUcontext context = nullptr;
};

GPUCONTAINERS_DETAIL_COLD inline selection current_selection() {
  selection current{current_device()};
  check(driver().current_context(&current.context), "cuCtxGetCurrent");
  return current;
}

inline void restore(const selection& saved) {
  if (saved.context == nullptr) return set_device(saved.device);
  check(driver().set_context(saved.context), "cuCtxSetCurrent");
}

inline bool can_access_peer(int device, int owner) {
  int can = 0;
  check(cudaDeviceCanAccessPeer(&can, device, owner), "cudaDeviceCanAccessPeer");
  return can != 0;
}

inline bool is_in_use(int device) {
  unsigned flags = 0;
  int is_active = 0;
  check(driver().primary_context_state(device, &flags, &is_active), "cuDevicePrimaryCtxGetState");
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
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

/// Goes through the stream's context, because cudaStreamGetDevice would spoil a capture.
GPUCONTAINERS_DETAIL_COLD inline int look_up_device(cudaStream_t stream) {
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device();
  CUcontext owner = nullptr;
  check_in_context([&] { return driver().stream_context(stream, &owner); }, "cuStreamGetCtx");
  check(driver().push_context(owner), "cuCtxPushCurrent");
  CUdevice device = 0;
  const CUresult status = driver().context_device(&device);
  driver().pop_context(&owner);
  check(status, "cuCtxGetDevice");
  return device;
}

GPUCONTAINERS_DETAIL_OUTLINED inline int device_of(cudaStream_t stream) {
  return device_count() == 1 ? 0 : look_up_device(stream);
}

inline cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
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
