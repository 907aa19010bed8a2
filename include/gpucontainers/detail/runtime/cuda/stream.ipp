// CUDA back end: streams and events.
#pragma once

#include <gpucontainers/detail/runtime/cuda/driver.ipp>

#include <cstdio>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY native_stream create_stream(bool non_blocking) {
  native_stream stream = nullptr;
  const unsigned flags = non_blocking ? cudaStreamNonBlocking : cudaStreamDefault;
  backend::check(cudaStreamCreateWithFlags(&stream, flags), "cudaStreamCreateWithFlags");
  return stream;
}

GPUCONTAINERS_DETAIL_BODY void destroy(native_stream stream) noexcept {
  backend::forget_failure(cudaStreamDestroy(stream));
}

GPUCONTAINERS_DETAIL_BODY bool is_non_blocking(native_stream stream) {
  unsigned flags = 0;
  if (!backend::is_per_thread(stream))
    backend::check(cudaStreamGetFlags(stream, &flags), "cudaStreamGetFlags");
  return (flags & cudaStreamNonBlocking) != 0;
}

GPUCONTAINERS_DETAIL_BODY unsigned long long stream_id(native_stream stream) {
  unsigned long long id = 0;
  check_in_context([&] { return driver().stream_id(stream, &id); }, "cuStreamGetId");
  return id;
}

GPUCONTAINERS_DETAIL_BODY bool is_capturing(native_stream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  check_in_context(
      [&] {
        const CUresult result = driver().is_capturing(stream, &status);
        if (result != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return result;
        status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
        return CUDA_SUCCESS;
      },
      "cuStreamIsCapturing");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

GPUCONTAINERS_DETAIL_BODY unsigned long long capture_id(native_stream stream) {
  if (!backend::is_capturing(stream)) return 0;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  if (stream != cudaStreamLegacy)
    backend::check(cudaStreamGetCaptureInfo(stream, &status, &id), "cudaStreamGetCaptureInfo");
  return id != 0 && id == this_thread().resumed.id ? this_thread().resumed.known_as : id + 1;
}

GPUCONTAINERS_DETAIL_BODY unsigned long long peek_capture_id(native_stream stream) noexcept {
  unsigned long long id = unknown_capture;
  if (stream == cudaStreamLegacy || (backend::is_per_thread(stream) && !is_thread_attached))
    return id;
  quietly([&] {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (driver().is_capturing(stream, &status) != CUDA_SUCCESS) return;
    id = status == CU_STREAM_CAPTURE_STATUS_NONE ? 0 : backend::capture_id(stream);
  });
  return id;
}

/// The graph that `stream` is adding to, or null. The legacy stream never has one of its own.
inline cudaGraph_t captured_graph(native_stream stream) {
  if (stream == cudaStreamLegacy || !backend::is_capturing(stream)) return nullptr;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  unsigned long long id = 0;
  backend::check(cudaStreamGetCaptureInfo(stream, &status, &id, &graph),
                 "cudaStreamGetCaptureInfo");
  if (status != cudaStreamCaptureStatusActive) return nullptr;
  return id != 0 && id == this_thread().resumed.id ? this_thread().resumed.graph : graph;
}

GPUCONTAINERS_DETAIL_COLD_BODY void call_when_graph_ends(native_stream stream,
                                                         void (*callback)(void*), void* payload) {
  auto* const graph = backend::captured_graph(stream);
  if (graph == nullptr) return callback(payload);

  cudaUserObject_t object = nullptr;
  backend::check(
      cudaUserObjectCreate(&object, payload, callback, 1, cudaUserObjectNoDestructorSync),
      "cudaUserObjectCreate");
  backend::check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove),
                 "cudaGraphRetainUserObject");
}

GPUCONTAINERS_DETAIL_COLD_BODY void fail_in_capture(const char* action) {
  char message[160];
  static_cast<void>(std::snprintf(message, sizeof message,
                                  "gpucontainers: %s cannot be captured in a graph", action));
  backend::fail(cudaErrorStreamCaptureUnsupported, message);
}

GPUCONTAINERS_DETAIL_BODY void refuse_capture(native_stream stream, const char* action) {
  if (backend::is_capturing(stream)) fail_in_capture(action);
}

GPUCONTAINERS_DETAIL_BODY void synchronize(native_stream stream) {
  const relaxed_capture_mode guard;
  const host_wait waiting("a wait for a stream");
  backend::check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

GPUCONTAINERS_DETAIL_BODY bool is_done(native_stream stream) {
  const relaxed_capture_mode guard;
  const cudaError_t status = cudaStreamQuery(stream);
  if (status != cudaErrorNotReady) backend::check(status, "cudaStreamQuery");
  return status == cudaSuccess;
}

GPUCONTAINERS_DETAIL_BODY native_event create_event(bool timing) {
  native_event event = nullptr;
  backend::check(
      cudaEventCreateWithFlags(&event, timing ? cudaEventDefault : cudaEventDisableTiming),
      "cudaEventCreateWithFlags");
  return event;
}

GPUCONTAINERS_DETAIL_BODY void destroy(native_event event) noexcept {
  backend::forget_failure(cudaEventDestroy(event));
}

GPUCONTAINERS_DETAIL_BODY void record(native_event event, native_stream stream) {
  backend::check(cudaEventRecord(event, stream), "cudaEventRecord");
}

GPUCONTAINERS_DETAIL_BODY void wait(native_stream stream, native_event event) {
  backend::check(cudaStreamWaitEvent(stream, event, 0), "cudaStreamWaitEvent");
}

GPUCONTAINERS_DETAIL_BODY void synchronize(native_event event) {
  const relaxed_capture_mode guard;
  const host_wait waiting("a wait for an event", wait_reason::transfer);
  backend::check(cudaEventSynchronize(event), "cudaEventSynchronize");
}

GPUCONTAINERS_DETAIL_BODY bool is_done(native_event event) {
  const relaxed_capture_mode guard;
  const cudaError_t status = cudaEventQuery(event);
  if (status != cudaErrorNotReady) backend::check(status, "cudaEventQuery");
  return status == cudaSuccess;
}

GPUCONTAINERS_DETAIL_BODY float elapsed_milliseconds(native_event start, native_event stop) {
  float milliseconds = 0;
  backend::check(cudaEventElapsedTime(&milliseconds, start, stop), "cudaEventElapsedTime");
  return milliseconds;
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
