// CUDA back end: devices.
#pragma once

#include <gpucontainers/runtime/cuda/call.hpp>

namespace gpucontainers::detail::backend {

/// Whether the CPU can dereference device memory.
inline constexpr bool device_is_host = false;

inline int device_count() { return driver().device_count; }

GPUCONTAINERS_DETAIL_OUTLINED inline int current_device() {
  int device = 0;
  if (device_count() > 1) check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline void set_device(int device) { check(cudaSetDevice(device), "cudaSetDevice"); }

inline void synchronize_device() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

inline bool is_in_use(int device) {
  unsigned flags = 0;
  int is_active = 0;
  check(driver().primary_context_state(device, &flags, &is_active), "cuDevicePrimaryCtxGetState");
  return is_active != 0;
}

/// One life of a device's context. `cudaDeviceReset` keeps the handle and changes the id.
struct context {
  CUcontext handle;
  unsigned long long id;
};

/// Valid just after a runtime call that needed a context.
inline context current_context() {
  context current{};
  check(driver().current_context(&current.handle), "cuCtxGetCurrent");
  check(driver().context_id(current.handle, &current.id), "cuCtxGetId");
  return current;
}

inline bool is_alive(const context& noted) {
  unsigned long long id = 0;
  return driver().context_id(noted.handle, &id) == CUDA_SUCCESS && id == noted.id;
}

inline int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

/// Goes through the stream's context, because cudaStreamGetDevice would spoil a capture.
GPUCONTAINERS_DETAIL_OUTLINED inline int device_of(cudaStream_t stream) {
  if (device_count() == 1) return 0;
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

inline int device_of_memory(const void* address) {
  if (device_count() == 1) return 0;
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes.device;
}

}  // namespace gpucontainers::detail::backend
