// CUDA back end: recording and launching graphs. The stream's device must be current.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.hpp>
#include <gpucontainers/detail/runtime/cuda/stream.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

// Loops came with CUDA 12.3, and setting their condition takes a kernel.
#if CUDART_VERSION >= 12030 && defined(__CUDACC__)
#define GPUCONTAINERS_DETAIL_HAS_GRAPH_LOOPS 1
#else
#define GPUCONTAINERS_DETAIL_HAS_GRAPH_LOOPS 0
#endif

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

struct graph_deleter {
  void operator()(cudaGraph_t graph) const noexcept {
    backend::forget_failure(cudaGraphDestroy(graph));
  }
};
using native_graph = std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, graph_deleter>;

inline void check_capturable(native_stream stream) {
  if (stream == cudaStreamLegacy) fail_in_capture("the default stream");
  backend::refuse_capture(stream, "another capture");
}

/// Bars only this thread from what a capture cannot take.
inline void begin_capture(native_stream stream) {
  backend::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal),
                 "cudaStreamBeginCapture");
}

/// Ends the capture even when it throws.
inline native_graph end_capture(native_stream stream) {
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  backend::check(
      status, status == cudaErrorStreamCaptureInvalidated
                  ? "gpucontainers: the body made a CUDA call that cannot be captured in a graph, "
                    "such as a wait, cudaMalloc or a use of the default stream"
                  : "cudaStreamEndCapture");
  return native_graph(graph);
}

/// Whether `address` is in memory that the graph being captured on `stream` allocates. Until that
/// graph runs, the driver takes such an address for one of pageable memory.
inline bool is_graph_memory(native_stream stream, const void* address) {
  auto* const graph = backend::captured_graph(stream);
  if (graph == nullptr) return false;
  std::size_t count = 0;
  backend::check(cudaGraphGetNodes(graph, nullptr, &count), "cudaGraphGetNodes");
  if (count == 0) return false;
  std::vector<cudaGraphNode_t> nodes(count);
  backend::check(cudaGraphGetNodes(graph, nodes.data(), &count), "cudaGraphGetNodes");
  return std::any_of(nodes.rbegin(), nodes.rend(), [&](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    backend::check(cudaGraphNodeGetType(node, &type), "cudaGraphNodeGetType");
    if (type != cudaGraphNodeTypeMemAlloc) return false;
    cudaMemAllocNodeParams block{};
    backend::check(cudaGraphMemAllocNodeGetParams(node, &block), "cudaGraphMemAllocNodeGetParams");
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(block.dptr) <
           block.bytesize;
  });
}

/// A graph that is ready to launch. Launches that are still running outlive it.
class executable_graph {
 public:
  explicit executable_graph(const native_graph& graph) {
    backend::check(cudaGraphInstantiateWithFlags(&handle_, graph.get(), 0), "cudaGraphInstantiate");
  }
  executable_graph(const executable_graph&) = delete;
  executable_graph& operator=(const executable_graph&) = delete;
  ~executable_graph() {
    if (!is_alive(owner_)) return;
    const beside_capture guard;
    backend::forget_failure(cudaGraphExecDestroy(handle_));
  }

  void launch(native_stream stream) const {
    backend::check(cudaGraphLaunch(handle_, stream), "cudaGraphLaunch");
  }

 private:
  context owner_ = current_context();
  cudaGraphExec_t handle_ = nullptr;
};

inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if GPUCONTAINERS_DETAIL_HAS_GRAPH_LOOPS

template <class Flag>
__global__ void set_condition_kernel(cudaGraphConditionalHandle condition, const Flag* flag) {
  ::cudaGraphSetConditional(condition, *flag ? 1 : 0);
}

/// A graph that runs `body` for as long as `*flag` holds. Null if the driver has no loops.
template <class Flag>
native_graph try_make_loop(const native_graph& body, const Flag* flag) {
  cudaGraph_t made = nullptr;
  backend::check(cudaGraphCreate(&made, 0), "cudaGraphCreate");
  native_graph loop(made);
  cudaGraphConditionalHandle condition = 0;
  check_last_error();  // The next call may overwrite it.
  const cudaError_t status = cudaGraphConditionalHandleCreate(&condition, made, 0, 0);
  if (status == cudaErrorCallRequiresNewerDriver || status == cudaErrorNotSupported) {
    backend::forget_failure(status);
    return nullptr;
  }
  backend::check(status, "cudaGraphConditionalHandleCreate");

  void* arguments[] = {&condition, static_cast<void*>(&flag)};
  const cudaKernelNodeParams test{
      reinterpret_cast<void*>(set_condition_kernel<Flag>), dim3(1), dim3(1), 0, arguments, nullptr};
  cudaGraphNode_t first_test = nullptr;
  backend::check(cudaGraphAddKernelNode(&first_test, made, nullptr, 0, &test),
                 "cudaGraphAddKernelNode");

  cudaGraphNodeParams rounds{};
  rounds.type = cudaGraphNodeTypeConditional;
  rounds.conditional.handle = condition;
  rounds.conditional.type = cudaGraphCondTypeWhile;
  rounds.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  backend::check(cudaGraphAddNode(&node, made, &first_test,
#if CUDART_VERSION >= 13000
                                  nullptr,
#endif
                                  1, &rounds),
                 "cudaGraphAddNode");

  cudaGraph_t round = rounds.conditional.phGraph_out[0];
  cudaGraphNode_t work = nullptr;
  backend::check(
      cudaGraphAddChildGraphNode(&work, round, nullptr, 0, body.get()),
      "gpucontainers: cudaMallocAsync, events and host functions cannot be captured in a graph "
      "that loops");
  backend::check(cudaGraphAddKernelNode(&node, round, &work, 1, &test), "cudaGraphAddKernelNode");
  return loop;
}

#else

template <class Flag>
native_graph try_make_loop(const native_graph& /*body*/, const Flag* /*flag*/) {
  return nullptr;
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace backend
GPUCONTAINERS_DETAIL_END
