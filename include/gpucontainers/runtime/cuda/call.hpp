// Calling CUDA: status checks, and the few driver functions that the runtime does not wrap.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdlib>
#include <gpucontainers/runtime/activity.hpp>
#include <gpucontainers/runtime/cuda/trace.hpp>
#include <gpucontainers/runtime/error.hpp>

namespace gpucontainers::detail::backend {

/// Empties the runtime's last-error slot, where CUB would find a handled failure and report it.
inline void clear_error() noexcept { static_cast<void>(cudaGetLastError()); }

[[noreturn]] GPUCONTAINERS_DETAIL_COLD inline void fail(cudaError_t status, const char* call) {
  clear_error();
  throw cuda_error(status, call);
}

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) fail(status, call);
}

/// The driver and the runtime number their errors alike.
inline void check(CUresult status, const char* call) {
  check(static_cast<cudaError_t>(status), call);
}

/// Whether `status` is success. The one `expected` failure gives false; any other throws.
inline bool succeeded(cudaError_t status, cudaError_t expected, const char* call) {
  if (status == expected) {
    clear_error();
    return false;
  }
  check(status, call);
  return true;
}

GPUCONTAINERS_DETAIL_UNSHARED inline std::atomic<bool>& exit_flag() noexcept {
  static std::atomic<bool> exiting{false};
  return exiting;
}

/// Whether CUDA may already be shut down. From then on resources are left to the process's end.
inline bool is_exiting() noexcept { return exit_flag().load(std::memory_order_relaxed); }

GPUCONTAINERS_DETAIL_COLD inline void* driver_address(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 13000
  constexpr unsigned signatures_of = 12000;
  check(cudaGetDriverEntryPointByVersion(name, &address, signatures_of, cudaEnableLegacyStream),
        name);
#else
  check(cudaGetDriverEntryPoint(name, &address, cudaEnableLegacyStream), name);
#endif
  if (address == nullptr) fail(cudaErrorCallRequiresNewerDriver, name);
  return address;
}

/// Goes through the runtime, so that programs need not link to the driver.
template <class Function>
void find_in_driver(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(driver_address(name));
}

struct driver_functions {
  GPUCONTAINERS_DETAIL_UNSHARED GPUCONTAINERS_DETAIL_COLD driver_functions() {
    check(cudaGetDeviceCount(&device_count), "gpucontainers needs a GPU: cudaGetDeviceCount");
    find_in_driver(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
    find_in_driver(stream_context, "cuStreamGetCtx");
    find_in_driver(is_capturing, "cuStreamIsCapturing");
    find_in_driver(primary_context_state, "cuDevicePrimaryCtxGetState");
    find_in_driver(current_context, "cuCtxGetCurrent");
    find_in_driver(context_id, "cuCtxGetId");
    find_in_driver(push_context, "cuCtxPushCurrent");
    find_in_driver(pop_context, "cuCtxPopCurrent");
    find_in_driver(context_device, "cuCtxGetDevice");
    find_in_driver(allocate_pooled, "cuMemAllocFromPoolAsync");
    find_in_driver(free_pooled, "cuMemFreeAsync");
    find_in_driver(set_16, "cuMemsetD16Async");
    find_in_driver(set_32, "cuMemsetD32Async");
    // Registered after the runtime's own handler, so it runs before that one.
    static_cast<void>(std::atexit([] { exit_flag() = true; }));
  }

  int device_count = 0;
  CUresult (*exchange_capture_mode)(CUstreamCaptureMode*) = nullptr;
  CUresult (*stream_context)(CUstream, CUcontext*) = nullptr;
  CUresult (*is_capturing)(CUstream, CUstreamCaptureStatus*) = nullptr;
  CUresult (*primary_context_state)(CUdevice, unsigned*, int*) = nullptr;
  CUresult (*current_context)(CUcontext*) = nullptr;
  CUresult (*context_id)(CUcontext, unsigned long long*) = nullptr;
  CUresult (*push_context)(CUcontext) = nullptr;
  CUresult (*pop_context)(CUcontext*) = nullptr;
  CUresult (*context_device)(CUdevice*) = nullptr;
  CUresult (*allocate_pooled)(CUdeviceptr*, std::size_t, CUmemoryPool, CUstream) = nullptr;
  CUresult (*free_pooled)(CUdeviceptr, CUstream) = nullptr;
  CUresult (*set_16)(CUdeviceptr, unsigned short, std::size_t, CUstream) = nullptr;
  CUresult (*set_32)(CUdeviceptr, unsigned, std::size_t, CUstream) = nullptr;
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

inline thread_local bool is_thread_attached = false;

/// Unlike the runtime, the driver gives a thread no context by itself.
GPUCONTAINERS_DETAIL_COLD inline void attach_thread() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaSetDevice(device), "cudaSetDevice");
}

/// A first call is not left to fail, because debuggers and compute-sanitizer would report that.
GPUCONTAINERS_DETAIL_COLD inline void attach_new_thread() {
  CUcontext current = nullptr;
  check(driver().current_context(&current), "cuCtxGetCurrent");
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
  check(in_context(call), name);
}

/// Lets this thread allocate, free and wait while some other stream is being captured. Without it
/// those calls would spoil a global-mode capture, even one that another thread runs.
class beside_capture {
 public:
  explicit beside_capture(bool is_needed = true)
      : exchange_(is_needed ? driver().exchange_capture_mode : nullptr) {
    exchange();
  }
  beside_capture(const beside_capture&) = delete;
  beside_capture& operator=(const beside_capture&) = delete;
  ~beside_capture() { exchange(); }

 private:
  void exchange() noexcept {
    if (exchange_ != nullptr) exchange_(&mode_);
  }

  CUresult (*exchange_)(CUstreamCaptureMode*);
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace gpucontainers::detail::backend
