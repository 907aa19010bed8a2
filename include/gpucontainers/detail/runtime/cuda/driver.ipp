// Calling CUDA: status checks, and the few driver functions that the runtime does not wrap.
#pragma once

#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdlib>

struct CUgreenCtx_st;  // NOLINT(readability-identifier-naming): cuda.h has it from 12.4

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY void forget_failure(cudaError_t status) noexcept {
  if (status != cudaSuccess && cudaPeekAtLastError() == status) {
    static_cast<void>(cudaGetLastError());
  }
}

GPUCONTAINERS_DETAIL_COLD_BODY void fail(cudaError_t status, const char* call) {
  throw cuda_error(status, call);
}

GPUCONTAINERS_DETAIL_COLD_BODY void fail_in_runtime(cudaError_t status, const char* call) {
  backend::forget_failure(status);
  backend::fail(status, call);
}

/// The driver and the runtime number their errors alike.
inline void check(CUresult status, const char* call) {
  if (status != CUDA_SUCCESS) backend::fail(static_cast<cudaError_t>(status), call);
}

inline constexpr const char* earlier_call = "an earlier kernel launch or CUDA call";

GPUCONTAINERS_DETAIL_BODY void check_last_error() {
  backend::check(cudaPeekAtLastError(), earlier_call);
}

/// Whether a call of the runtime succeeds. The one `expected` failure gives false, and any other
/// throws. So does an error of the caller's that the expected one has overwritten.
template <class Call>
bool succeeds(const Call& call, cudaError_t expected, const char* name) {
  const cudaError_t earlier = cudaPeekAtLastError();
  const cudaError_t status = call();
  if (status != expected) return backend::check(status, name), true;
  backend::forget_failure(status);
  if (earlier != cudaSuccess) backend::fail(earlier, earlier_call);
  return false;
}

/// Whether the driver found memory. Any other failure throws.
inline bool has_allocated(CUresult status, const char* call) {
  if (status != CUDA_ERROR_OUT_OF_MEMORY) backend::check(status, call);
  return status == CUDA_SUCCESS;
}

GPUCONTAINERS_DETAIL_UNSHARED inline std::atomic<bool>& exit_flag() noexcept {
  static std::atomic<bool> exiting{false};
  return exiting;
}

GPUCONTAINERS_DETAIL_BODY bool is_exiting() noexcept {
  return exit_flag().load(std::memory_order_relaxed);
}

GPUCONTAINERS_DETAIL_BODY const char* error_text(int status) {
  return cudaGetErrorString(static_cast<cudaError_t>(status));
}

GPUCONTAINERS_DETAIL_COLD_BODY void* driver_address(const char* name,
                                                    [[maybe_unused]] unsigned version) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  backend::check(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableLegacyStream),
                 name);
#else
  // This gives the runtime's newest signatures. None of those that we use changed before 12.5.
  check(cudaGetDriverEntryPoint(name, &address, cudaEnableLegacyStream), name);
#endif
  if (address == nullptr) backend::fail(cudaErrorCallRequiresNewerDriver, name);
  return address;
}

struct driver_functions {
  GPUCONTAINERS_DETAIL_UNSHARED GPUCONTAINERS_DETAIL_COLD driver_functions() {
    // Registered after the runtime's own handler, so it runs before that one.
    static_cast<void>(std::atexit([] { exit_flag() = true; }));
  }

  static int count_devices() {
    int count = 0;
    backend::check(cudaGetDeviceCount(&count), "gpucontainers needs a GPU: cudaGetDeviceCount");
    return count;
  }

  /// `cuStreamGetGreenCtx`, which is null where the driver is older than green contexts.
  using green_context_function = CUresult (*)(CUstream, CUgreenCtx_st**);
  static green_context_function find_green_context_function() {
    constexpr int first_version = 12040;
    int version = 0;
    backend::check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
    if (version < first_version || CUDART_VERSION < first_version) return nullptr;
    return reinterpret_cast<green_context_function>(
        driver_address("cuStreamGetGreenCtx", first_version));
  }

  int device_count = count_devices();
  green_context_function stream_green_context = find_green_context_function();
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(exchange_capture_mode, cuThreadExchangeStreamCaptureMode,
                                       10010);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(stream_context, cuStreamGetCtx, 9020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(stream_id, cuStreamGetId, 12000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(is_capturing, cuStreamIsCapturing, 10000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(primary_context_state, cuDevicePrimaryCtxGetState, 7000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(retain_primary_context, cuDevicePrimaryCtxRetain, 7000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(release_primary_context, cuDevicePrimaryCtxRelease, 11000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(current_context, cuCtxGetCurrent, 4000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(set_context, cuCtxSetCurrent, 4000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(context_id, cuCtxGetId, 12000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(push_context, cuCtxPushCurrent, 4000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(pop_context, cuCtxPopCurrent, 4000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(context_device, cuCtxGetDevice, 2000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(pointer_attribute, cuPointerGetAttribute, 4000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(pointer_attributes, cuPointerGetAttributes, 7000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(allocate, cuMemAlloc, 3020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(allocate_pinned, cuMemHostAlloc, 2020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(allocate_pooled, cuMemAllocFromPoolAsync, 11020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(free_pooled, cuMemFreeAsync, 11020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(set_16, cuMemsetD16Async, 3020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(set_32, cuMemsetD32Async, 3020);
};

GPUCONTAINERS_DETAIL_UNSHARED inline std::atomic<const driver_functions*> loaded_driver{nullptr};

GPUCONTAINERS_DETAIL_UNSHARED GPUCONTAINERS_DETAIL_COLD inline const driver_functions&
load_driver() {
  static const driver_functions functions;
  loaded_driver = &functions;
  return functions;
}

/// One load, where a static's guard would cost a call or be slow to compile at each of its uses.
GPUCONTAINERS_DETAIL_UNSHARED inline const driver_functions& driver() {
  const driver_functions* const loaded = loaded_driver.load(std::memory_order_acquire);
  return loaded != nullptr ? *loaded : load_driver();
}

GPUCONTAINERS_DETAIL_OUTLINED inline int ask_for_device() {
  int device = 0;
  backend::check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline thread_local bool is_thread_attached = false;

/// Unlike the runtime, the driver gives a thread no context by itself.
GPUCONTAINERS_DETAIL_COLD inline void attach_thread() {
  backend::check(cudaSetDevice(ask_for_device()), "cudaSetDevice");
}

/// A first call is not left to fail, because debuggers and compute-sanitizer would report that.
GPUCONTAINERS_DETAIL_COLD inline void attach_new_thread() {
  CUcontext current = nullptr;
  backend::check(driver().current_context(&current), "cuCtxGetCurrent");
  if (current == nullptr) attach_thread();
  is_thread_attached = true;
}

/// Runs a driver call, on a new thread and after `cudaDeviceReset` too.
template <class Call>
CUresult in_context(const Call& call) {
  if (!is_thread_attached) attach_new_thread();
  for (bool is_retry = false;; is_retry = true) {
    const CUresult status = call();
    const bool lacks_context =
        status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (!lacks_context || is_retry) return status;
    attach_thread();
  }
}

template <class Call>
void check_in_context(const Call& call, const char* name) {
  backend::check(backend::in_context(call), name);
}

GPUCONTAINERS_DETAIL_BODY int exchange_capture_mode(int mode) {
  auto exchanged = static_cast<CUstreamCaptureMode>(mode);
  driver().exchange_capture_mode(&exchanged);
  return exchanged;
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
