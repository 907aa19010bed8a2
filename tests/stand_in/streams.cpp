// The runtime's devices, errors, streams and events.
#include <cstdlib>
#include <utility>

#include "stand_in/machine.hpp"

using namespace stand_in;

cudaError_t cudaGetLastError() { return std::exchange(machine::last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return machine::last_error; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorInvalidDevice ? "invalid device ordinal" : "an error in the stand-in";
}

cudaError_t cudaGetDeviceCount(int* count) {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = visible != nullptr && *visible == '\0' ? 0 : device_count;
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = machine::current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  const machine::access gpu;
  if (device < 0 || device >= device_count) return gpu->status(cudaErrorInvalidDevice);
  machine::current_device = device;
  machine::is_in_user_context = false;
  gpu->start();
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int device) {
  *value = device != plain_device ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  *can = device != peer && device != plain_device && peer != plain_device ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int owner, unsigned /*flags*/) {
  const machine::access gpu;
  const bool is_new = gpu->devices[owner].peers.insert(machine::current_device).second;
  return gpu->status(is_new ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled);
}

cudaError_t cudaDeviceSynchronize() {
  const machine::access gpu;
  gpu->start();
  bool meets_capture = false;
  for (auto& [id, each] : gpu->streams) {
    if (each.device != machine::current_device || each.capture == cudaStreamCaptureStatusNone)
      continue;
    each.capture = cudaStreamCaptureStatusInvalidated;
    meets_capture = true;
  }
  if (meets_capture) return gpu->status(cudaErrorStreamCaptureUnsupported);
  if (!is_ignored("device")) gpu->finish_device(machine::current_device);
  return gpu->status();
}

/// Destroys all but the blocks of pools, and mappings.
cudaError_t cudaDeviceReset() {
  const machine::access gpu;
  const int device = machine::current_device;
  gpu->finish_device(device);
  const auto erase_own = [&](auto first, auto& handles) {
    while (first != handles.end()) {
      first = first->second.device == device ? handles.erase(first) : std::next(first);
    }
  };
  erase_own(gpu->streams.lower_bound(device_count), gpu->streams);
  erase_own(gpu->events.begin(), gpu->events);
  for (const auto& [first, block] : std::map(gpu->memory)) {
    const bool survives = block.origin == allocation::pooled || block.origin == allocation::mapped;
    if (block.device == device && !survives) gpu->erase(first);
  }
  gpu->devices[device].context_id = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned flags) {
  const machine::access gpu;
  gpu->start();
  if (is_failing(call::handle)) return gpu->status(cudaErrorMemoryAllocation);
  gpu->streams[gpu->next_id] = {machine::current_device, flags != cudaStreamNonBlocking};
  *handle = handle_for<cudaStream_t>(gpu->next_id++);
  return gpu->status();
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  const machine::access gpu;
  *flags =
      gpu->streams.at(gpu->id_of(handle)).is_blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  return gpu->status();
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  const machine::access gpu;
  const auto found = gpu->streams.find(gpu->id_of(handle));
  found->second.is_destroyed = true;
  if (found->second.pending.empty()) gpu->streams.erase(found);
  return gpu->status();
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  const machine::access gpu;
  if (!is_ignored("stream")) gpu->finish(gpu->awaited(gpu->id_of(handle)));
  return gpu->status();
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  const machine::access gpu;
  return gpu->has_finished(gpu->awaited(gpu->id_of(handle))) ? gpu->status() : cudaErrorNotReady;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t mark, unsigned /*flags*/) {
  const machine::access gpu;
  if (!is_ignored("edge")) gpu->follow(gpu->id_of(handle), gpu->event_of(mark).after);
  return gpu->status();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned /*flags*/) {
  const machine::access gpu;
  gpu->start();
  if (is_failing(call::handle)) return gpu->status(cudaErrorMemoryAllocation);
  gpu->events[gpu->next_id] = {machine::current_device};
  *handle = handle_for<cudaEvent_t>(gpu->next_id++);
  return gpu->status();
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  const machine::access gpu;
  gpu->event_of(handle);
  gpu->events.erase(reinterpret_cast<std::uintptr_t>(handle));
  return gpu->status();
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t in) {
  const machine::access gpu;
  const std::uintptr_t id = gpu->id_of(in);
  event& mark = gpu->event_of(handle);
  if (mark.device != gpu->streams.at(id).device) return gpu->status(cudaErrorInvalidResourceHandle);
  mark.after = gpu->frontier(id);
  mark.recorded = std::chrono::steady_clock::now();
  return gpu->status();
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  const machine::access gpu;
  if (!is_ignored("event")) gpu->finish(gpu->event_of(handle).after);
  return gpu->status();
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  const machine::access gpu;
  return gpu->has_finished(gpu->event_of(handle).after) ? gpu->status() : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const machine::access gpu;
  const auto elapsed = gpu->event_of(end).recorded - gpu->event_of(start).recorded;
  *milliseconds = std::chrono::duration<float, std::milli>(elapsed).count();
  return gpu->status();
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode /*mode*/) {
  const machine::access gpu;
  gpu->streams.at(gpu->id_of(handle)).capture = cudaStreamCaptureStatusActive;
  return gpu->status();
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  const machine::access gpu;
  *graph = nullptr;
  const cudaStreamCaptureStatus last =
      std::exchange(gpu->streams.at(gpu->id_of(handle)).capture, cudaStreamCaptureStatusNone);
  return gpu->status(last == cudaStreamCaptureStatusActive ? cudaSuccess
                                                           : cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaGraphDestroy(cudaGraph_t /*graph*/) { return cudaSuccess; }

// There are no graphs, so only the legacy stream has an answer.
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus*,
                                     unsigned long long*, cudaGraph_t*, const cudaGraphNode_t**,
                                     const cudaGraphEdgeData**, std::size_t*) {
  return handle == cudaStreamLegacy ? cudaErrorStreamCaptureImplicit : cudaErrorNotSupported;
}
cudaError_t cudaUserObjectCreate(cudaUserObject_t*, void*, cudaHostFn_t, unsigned, unsigned) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphRetainUserObject(cudaGraph_t, cudaUserObject_t, unsigned, unsigned) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t*, cudaGraph_t, unsigned long long) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) { return cudaErrorNotSupported; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t) { return cudaErrorNotSupported; }
cudaError_t cudaGraphGetNodes(cudaGraph_t, cudaGraphNode_t*, std::size_t*) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t, cudaGraphNodeType*) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t, cudaMemAllocNodeParams*) {
  return cudaErrorNotSupported;
}
