// CUDA back end: devices.
#pragma once

#include <gpucontainers/runtime/cuda/call.hpp>

namespace gpucontainers::detail::backend {

/// Whether the CPU can dereference device memory.
inline constexpr bool device_is_host = false;

GPUCONTAINERS_DETAIL_OUTLINED inline int device_count() {
  static const int count = [] {
    int found = 0;
    check(cudaGetDeviceCount(&found), "gpucontainers needs a GPU: cudaGetDeviceCount");
    driver();
    return found;
  }();
  return count;
}

GPUCONTAINERS_DETAIL_OUTLINED inline int current_device() {
  int device = 0;
  if (device_count() > 1) check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline void set_device(int device) { check(cudaSetDevice(device), "cudaSetDevice"); }

inline void synchronize_device() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

inline int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

/// Goes through the stream's context, because cudaStreamGetDevice would spoil a capture.
GPUCONTAINERS_DETAIL_OUTLINED inline int device_of(cudaStream_t stream) {
  if (device_count() == 1) return 0;
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device();
  CUcontext context = nullptr;
  check_in_context([&] { return driver().stream_context(stream, &context); }, "cuStreamGetCtx");
  check(driver().push_context(context), "cuCtxPushCurrent");
  CUdevice device = 0;
  const CUresult status = driver().context_device(&device);
  driver().pop_context(&context);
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
