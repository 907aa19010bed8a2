// The driver functions that the library asks the runtime for.
#include <cuda.h>
#include <sys/mman.h>

#include <string_view>

#include "stand_in/copies.hpp"

using namespace stand_in;

namespace {

thread_local int pushed_device = -1;

CUcontext context_of(int device) {
  return handle_for<CUcontext>(static_cast<std::uintptr_t>(device) + 1);
}

/// The user's own contexts come after the primary ones.
int device_of(CUcontext context) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(context) - 1) % device_count;
}

/// Unlike the runtime, the driver starts no context by itself.
CUresult context_status(const machine& gpu) {
  if (!machine::has_context) return CUDA_ERROR_INVALID_CONTEXT;
  if (gpu.devices[machine::current_device].context_id == 0) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return static_cast<CUresult>(gpu.fault);
}

template <class Word>
CUresult set(CUdeviceptr to, Word word, std::size_t count, CUstream handle) {
  const machine::access gpu;
  if (const CUresult status = context_status(*gpu)) return status;
  return static_cast<CUresult>(
      set_words(*gpu, handle_for<void*>(to), 0, word, sizeof word, count, 1, handle));
}

/// Runs the runtime's twin of a driver call, which needs a context and leaves the last error alone.
template <class Call>
CUresult as_driver(const Call& call) {
  if (const CUresult status = context_status(*machine::access())) return status;
  const cudaError_t earlier = machine::last_error;
  const cudaError_t status = call();
  machine::last_error = earlier;
  return static_cast<CUresult>(status);
}

CUresult allocate_device(CUdeviceptr* first, std::size_t bytes) {
  void* block = nullptr;
  const CUresult status = as_driver([&] { return cudaMalloc(&block, bytes); });
  *first = reinterpret_cast<CUdeviceptr>(block);
  return status;
}

CUresult allocate_pinned(void** first, std::size_t bytes, unsigned flags) {
  return as_driver([&] { return cudaHostAlloc(first, bytes, flags); });
}

CUresult allocate_pooled(CUdeviceptr* first, std::size_t bytes, CUmemoryPool pool,
                         CUstream handle) {
  void* block = nullptr;
  const CUresult status =
      as_driver([&] { return cudaMallocFromPoolAsync(&block, bytes, pool, handle); });
  *first = reinterpret_cast<CUdeviceptr>(block);
  return status;
}

CUresult free_pooled(CUdeviceptr first, CUstream handle) {
  return as_driver([&] { return cudaFreeAsync(handle_for<void*>(first), handle); });
}

CUresult stream_id(CUstream handle, unsigned long long* id) {
  const machine::access gpu;
  if (const CUresult status = context_status(*gpu)) return status;
  const std::uintptr_t own = gpu->id_of(handle);
  if (gpu->streams.at(own).capture != cudaStreamCaptureStatusNone) {
    gpu->violation("a stream is asked for its id during its capture");
  }
  *id = own;
  return CUDA_SUCCESS;
}

CUresult is_capturing(CUstream handle, CUstreamCaptureStatus* status) {
  const machine::access gpu;
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (handle == cudaStreamLegacy) {
    return gpu->is_blocking_stream_captured() ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
                                              : context_status(*gpu);
  }
  *status = static_cast<CUstreamCaptureStatus>(gpu->streams.at(gpu->id_of(handle)).capture);
  return static_cast<CUresult>(gpu->fault);
}

CUresult stream_context(CUstream handle, CUcontext* context) {
  const machine::access gpu;
  *context = context_of(gpu->streams.at(gpu->id_of(handle)).device);
  return CUDA_SUCCESS;
}

CUresult primary_context_state(CUdevice device, unsigned* /*flags*/, int* is_active) {
  *is_active = machine::access()->devices[device].context_id != 0 ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult get_context(CUcontext* context) {
  *context = static_cast<CUcontext>(stand_in::current_context());
  return CUDA_SUCCESS;
}

CUresult set_context(CUcontext context) {
  machine::current_device = device_of(context);
  machine::is_in_user_context = context != context_of(machine::current_device);
  return CUDA_SUCCESS;
}

CUresult pointer_attribute(void* answer, CUpointer_attribute what, CUdeviceptr address) {
  const machine::access gpu;
  if (gpu->find(handle_for<void*>(address)) == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const auto& [first, block] = *std::prev(gpu->memory.upper_bound(handle_for<char*>(address)));
  if (what == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
    *static_cast<std::size_t*>(answer) = block.bytes;
  } else {
    *static_cast<CUdeviceptr*>(answer) = reinterpret_cast<CUdeviceptr>(first);
  }
  return CUDA_SUCCESS;
}

/// Only the start of the range, which stays null for memory that the driver does not know.
CUresult pointer_attributes(unsigned /*count*/, CUpointer_attribute* what, void** answers,
                            CUdeviceptr address) {
  static_cast<void>(pointer_attribute(*answers, *what, address));
  return CUDA_SUCCESS;
}

/// The stand-in has no green contexts.
CUresult stream_green_context(CUstream /*handle*/, CUgreenCtx* green) {
  *green = nullptr;
  return CUDA_SUCCESS;
}

CUresult retain_primary_context(CUcontext* context, CUdevice device) {
  *context = context_of(device);
  return CUDA_SUCCESS;
}

CUresult context_id(CUcontext context, unsigned long long* id) {
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  *id = machine::access()->devices[device_of(context)].context_id;
  return *id != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult push_context(CUcontext context) {
  pushed_device = device_of(context);
  return CUDA_SUCCESS;
}

CUresult context_device(CUdevice* device) {
  *device = pushed_device;
  return CUDA_SUCCESS;
}

CUresult attribute(int* value, CUdevice_attribute /*maps_pages*/, CUdevice device) {
  *value = device != plain_device ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult granularity(std::size_t* bytes, const CUmemAllocationProp* /*pages*/,
                     CUmemAllocationGranularity_flags /*kind*/) {
  *bytes = std::size_t{2} << 20U;
  return CUDA_SUCCESS;
}

CUresult reserve(CUdeviceptr* first, std::size_t bytes, std::size_t /*alignment*/,
                 CUdeviceptr /*hint*/, unsigned long long /*flags*/) {
  if (is_failing(call::allocation)) return CUDA_ERROR_OUT_OF_MEMORY;
  *first = reinterpret_cast<CUdeviceptr>(
      mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ++machine::access()->reserved_ranges;
  return CUDA_SUCCESS;
}

CUresult unreserve(CUdeviceptr first, std::size_t bytes) {
  munmap(handle_for<void*>(first), bytes);
  --machine::access()->reserved_ranges;
  return CUDA_SUCCESS;
}

/// The handle only names the device; pages are counted once they are mapped.
CUresult create(CUmemGenericAllocationHandle* pages, std::size_t bytes,
                const CUmemAllocationProp* properties, unsigned long long /*flags*/) {
  *pages = static_cast<CUmemGenericAllocationHandle>(properties->location.id);
  return is_failing(call::allocation) ||
                 bytes > device_bytes - machine::access()->devices[*pages].used
             ? CUDA_ERROR_OUT_OF_MEMORY
             : CUDA_SUCCESS;
}

CUresult map(CUdeviceptr first, std::size_t bytes, std::size_t /*offset*/,
             CUmemGenericAllocationHandle pages, unsigned long long /*flags*/) {
  const machine::access gpu;
  gpu->memory[handle_for<char*>(first)] = {bytes, static_cast<int>(pages), cudaMemoryTypeDevice,
                                           allocation::mapped};
  gpu->devices[pages].used += bytes;
  return CUDA_SUCCESS;
}

CUresult set_access(CUdeviceptr first, std::size_t bytes, const CUmemAccessDesc* grant,
                    std::size_t /*count*/) {
  if (is_failing(call::allocation)) return CUDA_ERROR_OUT_OF_MEMORY;
  mprotect(handle_for<void*>(first), bytes, PROT_READ | PROT_WRITE);
  const machine::access gpu;
  for (auto each = gpu->memory.lower_bound(handle_for<char*>(first));
       each != gpu->memory.lower_bound(handle_for<char*>(first + bytes)); ++each) {
    each->second.users.insert(grant->location.id);
  }
  return CUDA_SUCCESS;
}

CUresult unmap(CUdeviceptr first, std::size_t bytes) {
  const machine::access gpu;
  const auto found = gpu->memory.find(handle_for<char*>(first));
  if (found == gpu->memory.end() || found->second.bytes != bytes) {
    gpu->violation("what is unmapped is not one whole mapping");
    return CUDA_ERROR_INVALID_VALUE;
  }
  gpu->check_idle({found->first, bytes, true});
  gpu->erase(found->first);
  return CUDA_SUCCESS;
}

template <class Argument>
CUresult no_effect(Argument /*unused*/) {
  return CUDA_SUCCESS;
}

template <class Function>
void* erased(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

void* stand_in::current_context() {
  if (!machine::has_context) return nullptr;
  return context_of(machine::current_device + (machine::is_in_user_context ? device_count : 0));
}

void* stand_in::enter_user_context() {
  machine::access()->start();
  machine::is_in_user_context = true;
  return current_context();
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address, unsigned version,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  const std::pair<std::string_view, void*> functions[] = {
      {"cuThreadExchangeStreamCaptureMode", erased(no_effect<CUstreamCaptureMode*>)},
      {"cuStreamGetCtx", erased(stream_context)},
      {"cuStreamGetId", erased(stream_id)},
      {"cuStreamIsCapturing", erased(is_capturing)},
      {"cuDevicePrimaryCtxGetState", erased(primary_context_state)},
      {"cuCtxGetCurrent", erased(get_context)},
      {"cuCtxSetCurrent", erased(set_context)},
      {"cuPointerGetAttribute", erased(pointer_attribute)},
      {"cuPointerGetAttributes", erased(pointer_attributes)},
      {"cuStreamGetGreenCtx", erased(stream_green_context)},
      {"cuDevicePrimaryCtxRetain", erased(retain_primary_context)},
      {"cuDevicePrimaryCtxRelease", erased(no_effect<CUdevice>)},
      {"cuCtxGetId", erased(context_id)},
      {"cuCtxPushCurrent", erased(push_context)},
      {"cuCtxPopCurrent", erased(no_effect<CUcontext*>)},
      {"cuCtxGetDevice", erased(context_device)},
      {"cuMemAlloc", erased(allocate_device)},
      {"cuMemHostAlloc", erased(allocate_pinned)},
      {"cuMemAllocFromPoolAsync", erased(allocate_pooled)},
      {"cuMemFreeAsync", erased(free_pooled)},
      {"cuMemsetD16Async", erased(set<unsigned short>)},
      {"cuMemsetD32Async", erased(set<unsigned>)},
      {"cuDeviceGetAttribute", erased(attribute)},
      {"cuMemGetAllocationGranularity", erased(granularity)},
      {"cuMemAddressReserve", erased(reserve)},
      {"cuMemAddressFree", erased(unreserve)},
      {"cuMemCreate", erased(create)},
      {"cuMemRelease", erased(no_effect<CUmemGenericAllocationHandle>)},
      {"cuMemMap", erased(map)},
      {"cuMemUnmap", erased(unmap)},
      {"cuMemSetAccess", erased(set_access)}};
  // From these versions on the names stand for other signatures, which the stand-in lacks.
  *address = nullptr;
  if (name == std::string_view("cuStreamGetCtx") && version >= 12050) return cudaSuccess;
  if (name == std::string_view("cuCtxGetDevice") && version >= 13000) return cudaSuccess;
  for (const auto& [known, function] : functions) {
    if (known == name) *address = function;
  }
  return cudaSuccess;
}
