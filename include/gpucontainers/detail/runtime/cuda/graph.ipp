// CUDA back end: recording and launching graphs.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.ipp>
#include <gpucontainers/detail/runtime/cuda/stream.ipp>

#include <memory>
#include <type_traits>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

struct graph_deleter {
  void operator()(cudaGraph_t graph) const noexcept {
    backend::forget_failure(cudaGraphDestroy(graph));
  }
};
using unique_graph = std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, graph_deleter>;

inline void check_capturable(native_stream stream) {
  if (stream == cudaStreamLegacy) fail_in_capture("the default stream");
  backend::refuse_capture(stream, "another capture");
}

/// Bars only this thread from what a capture cannot take.
inline void begin_capture(native_stream stream) {
  backend::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal),
                 "cudaStreamBeginCapture");
  this_thread().resumed = {0, backend::capture_id(stream), backend::captured_graph(stream),
                           nullptr};
}

/// Ends the capture even when it throws.
inline unique_graph end_capture(native_stream stream) {
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  backend::check(status, status == cudaErrorStreamCaptureInvalidated ? spoiled_capture
                                                                     : "cudaStreamEndCapture");
  return unique_graph(graph);
}

/// A graph that is ready to launch. Launches that are still running outlive it.
class executable_graph {
 public:
  explicit executable_graph(const unique_graph& graph) {
    const cudaError_t status = cudaGraphInstantiateWithFlags(&handle_, graph.get(), 0);
    backend::check(status,
                   status == cudaErrorNotSupported ? unfit_for_a_branch : "cudaGraphInstantiate");
  }
  executable_graph(const executable_graph&) = delete;
  executable_graph& operator=(const executable_graph&) = delete;
  ~executable_graph() {
    if (!is_alive(owner_)) return;
    const relaxed_capture_mode guard;
    backend::forget_failure(cudaGraphExecDestroy(handle_));
  }

  void launch(native_stream stream) const {
    backend::check(cudaGraphLaunch(handle_, stream), "cudaGraphLaunch");
  }

 private:
  context owner_ = current_context();
  cudaGraphExec_t handle_ = nullptr;
};

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
