// CUDA back end: devices.
#pragma once

#include <gpucontainers/detail/runtime/cuda/driver.ipp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <atomic>
#include <iterator>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY int device_count() { return driver().device_count; }

GPUCONTAINERS_DETAIL_BODY int current_device() {
  return driver().device_count == 1 ? 0 : ask_for_device();
}

GPUCONTAINERS_DETAIL_COLD_BODY void set_device(int device) {
  backend::check(cudaSetDevice(device), "cudaSetDevice");
}

GPUCONTAINERS_DETAIL_COLD_BODY selection current_selection() {
  selection current{current_device()};
  backend::check(driver().current_context(&current.context), "cuCtxGetCurrent");
  return current;
}

GPUCONTAINERS_DETAIL_COLD_BODY void restore(const selection& saved) {
  if (saved.context == nullptr) return set_device(saved.device);
  backend::check(driver().set_context(saved.context), "cuCtxSetCurrent");
}

GPUCONTAINERS_DETAIL_BODY bool can_access_peer(int device, int owner) {
  int can = 0;
  backend::check(cudaDeviceCanAccessPeer(&can, device, owner), "cudaDeviceCanAccessPeer");
  return can != 0;
}

GPUCONTAINERS_DETAIL_BODY bool is_in_use(int device) {
  unsigned flags = 0;
  int is_active = 0;
  backend::check(driver().primary_context_state(device, &flags, &is_active),
                 "cuDevicePrimaryCtxGetState");
  return is_active != 0;
}

GPUCONTAINERS_DETAIL_BODY bool has_context() {
  unsigned long long id = 0;
  CUcontext current = current_selection().context;
  return current != nullptr && driver().context_id(current, &id) == CUDA_SUCCESS;
}

GPUCONTAINERS_DETAIL_BODY bool has_started() {
  bool has = has_context();
  for (int device = 0; device < device_count(); ++device) has = has || is_in_use(device);
  return has;
}

GPUCONTAINERS_DETAIL_BODY context current_context() {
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

GPUCONTAINERS_DETAIL_BODY context owning_context(const context& current) {
  // The look-up would be a tenth of a small allocation, so the usual answer is remembered.
  static std::atomic<unsigned long long> not_green[16];
  std::atomic<unsigned long long>& known = not_green[current.id % std::size(not_green)];
  if (known.load(std::memory_order_relaxed) == current.id + 1) return current;
  const context owner = look_up_owning_context(current);
  if (owner == current) known.store(current.id + 1, std::memory_order_relaxed);
  return owner;
}

GPUCONTAINERS_DETAIL_BODY native_stream spare_stream() noexcept {
  bool is_green = false;
  quietly([&] {
    const context current = current_context();
    is_green = !(owning_context(current) == current);
  });
  return is_green ? cudaStreamLegacy : cudaStreamPerThread;
}

GPUCONTAINERS_DETAIL_COLD_BODY void set_context(const context& chosen) {
  backend::check(driver().set_context(chosen.handle), "cuCtxSetCurrent");
}

GPUCONTAINERS_DETAIL_BODY bool is_alive(const context& noted) noexcept {
  unsigned long long id = 0;
  const auto ask = [&] {
    if (driver().context_id(noted.handle, &id) != CUDA_SUCCESS) id = ~noted.id;
  };
  return noted.handle != nullptr && !is_exiting() && quietly(ask) && id == noted.id;
}

GPUCONTAINERS_DETAIL_BODY int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  backend::check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

inline CUcontext context_of(cudaStream_t stream) {
  CUcontext found = nullptr;
  check_in_context([&] { return driver().stream_context(stream, &found); }, "cuStreamGetCtx");
  return found;
}

/// Goes through the stream's context, because cudaStreamGetDevice would spoil a capture.
GPUCONTAINERS_DETAIL_COLD inline int look_up_device(cudaStream_t stream) {
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device();
  CUcontext owner = backend::context_of(stream);
  backend::check(driver().push_context(owner), "cuCtxPushCurrent");
  CUdevice device = 0;
  const CUresult status = driver().context_device(&device);
  driver().pop_context(&owner);
  backend::check(status, "cuCtxGetDevice");
  return device;
}

GPUCONTAINERS_DETAIL_BODY int device_of(native_stream stream) {
  return driver().device_count == 1 ? 0 : backend::look_up_device(stream);
}

inline cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  backend::check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes;
}

GPUCONTAINERS_DETAIL_BODY memory_space space_of_address(const void* address) {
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

GPUCONTAINERS_DETAIL_BODY bool may_share_allocation(const void* a, const void* b) {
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

GPUCONTAINERS_DETAIL_BODY int device_of_memory(const void* address) {
  return device_count() == 1 ? 0 : attributes_of(address).device;
}

GPUCONTAINERS_DETAIL_BODY int unmapped_owner(const void* address) {
  cudaPointerAttributes found = attributes_of(address);
  if (found.type == cudaMemoryTypeUnregistered) {
    found = attributes_of(static_cast<const char*>(address) - 1);
  }
  return found.type == cudaMemoryTypeDevice && found.devicePointer == nullptr ? found.device : -1;
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
