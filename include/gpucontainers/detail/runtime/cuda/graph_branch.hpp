// CUDA back end: a branch or a loop in a capture. It has a kernel, and so is built in the caller's
// file.
#pragma once

#include <gpucontainers/detail/runtime/backend.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>
#include <gpucontainers/detail/runtime/unique_function.hpp>

#include <utility>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

#if GPUCONTAINERS_CUDA_BACKEND
/// A graph, and the nodes that its next one is to follow.
struct graph_tail {
  cudaGraph_t graph;
  std::vector<cudaGraphNode_t> nodes;
};
#endif

inline namespace GPUCONTAINERS_DETAIL_BUILD {

// Conditional nodes came with CUDA 12.3, and setting their condition takes a kernel.
#if GPUCONTAINERS_CUDA_BACKEND && CUDART_VERSION >= 12030 && defined(__CUDACC__)

template <class Flag>
__global__ void set_condition_kernel(cudaGraphConditionalHandle condition, const Flag* flag) {
  ::cudaGraphSetConditional(condition, *flag ? 1 : 0);
}

/// Begins the thread's capture again: behind `tail`, or in a new graph if that is null.
inline void resume_capture(native_stream stream, const graph_tail* tail) {
  constexpr auto mode = cudaStreamCaptureModeThreadLocal;
  backend::check(tail != nullptr
                     ? cudaStreamBeginCaptureToGraph(stream, tail->graph, tail->nodes.data(),
                                                     nullptr, tail->nodes.size(), mode)
                     : cudaStreamBeginCapture(stream, mode),
                 "cudaStreamBeginCapture");
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  backend::check(cudaStreamGetCaptureInfo(stream, &status, &this_thread().resumed.id),
                 "cudaStreamGetCaptureInfo");
}

inline cudaGraph_t suspend_capture(native_stream stream) {
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  backend::check(status, status == cudaErrorStreamCaptureUnjoined
                             ? "gpucontainers: a stream that is forked across the start or the end "
                               "of a branch cannot be captured in a graph"
                             : spoiled_capture);
  return graph;
}

inline graph_tail captured_tail(native_stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* first = nullptr;
  std::size_t count = 0;
  backend::check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &first,
#if CUDART_VERSION >= 13000
                                          nullptr,
#endif
                                          &count),
                 "cudaStreamGetCaptureInfo");
  if (status != cudaStreamCaptureStatusActive)
    backend::fail(cudaErrorStreamCaptureInvalidated, spoiled_capture);
  return {graph, {first, first + count}};
}

inline void add_node(graph_tail& tail, cudaGraphNodeParams& parameters) {
  cudaGraphNode_t node = nullptr;
  backend::check(
      cudaGraphAddNode(&node, tail.graph, tail.nodes.data(),
#if CUDART_VERSION >= 13000
                       nullptr,
#endif
                       tail.nodes.size(), &parameters),
      parameters.type == cudaGraphNodeTypeGraph ? unfit_for_a_branch : "cudaGraphAddNode");
  tail.nodes = {node};
}

/// Ends the capture of a part of a body, and adds that to the body.
inline void add_captured_part(graph_tail& tail, native_stream stream) {
  cudaGraphNodeParams part{};
  part.type = cudaGraphNodeTypeGraph;
  auto* const captured = part.graph.graph = backend::suspend_capture(stream);
  const rollback in_any_case([&] { backend::forget_failure(cudaGraphDestroy(captured)); });
  std::size_t nodes = 0;
  backend::check(cudaGraphGetNodes(captured, nullptr, &nodes), "cudaGraphGetNodes");
  if (nodes != 0) backend::add_node(tail, part);
}

/// Captures `body` on `stream` so that it runs if `*flag` holds, or if it `loops` for as long.
/// False, with nothing done, if the driver has no conditional nodes.
///
/// The body's containers use this stream, so a helper stream would leave their work outside. The
/// capture is therefore ended, and resumed behind the node. A spoiled capture destroys its graph,
/// even one that a node owns, so the body is captured apart and copied in.
template <class Flag>
bool try_branch(native_stream stream, bool loops, const Flag* flag, unique_function& body) {
  graph_tail* const enclosing = this_thread().resumed.branch;
  graph_tail outermost = backend::captured_tail(stream);
  graph_tail& outer = enclosing != nullptr ? *enclosing : outermost;
  cudaGraphConditionalHandle condition = 0;
  check_last_error();  // The next call may overwrite it.
  const cudaError_t status = cudaGraphConditionalHandleCreate(&condition, outer.graph, 0, 0);
  if (status == cudaErrorCallRequiresNewerDriver || status == cudaErrorNotSupported) {
    backend::forget_failure(status);
    return false;
  }
  backend::check(status, "cudaGraphConditionalHandleCreate");
  const auto add_test = [&](graph_tail& tail) {
    void* arguments[] = {&condition, static_cast<void*>(&flag)};
    const cudaKernelNodeParams test{reinterpret_cast<void*>(set_condition_kernel<Flag>),
                                    dim3(1),
                                    dim3(1),
                                    0,
                                    arguments,
                                    nullptr};
    cudaGraphNode_t node = nullptr;
    backend::check(
        cudaGraphAddKernelNode(&node, tail.graph, tail.nodes.data(), tail.nodes.size(), &test),
        "cudaGraphAddKernelNode");
    tail.nodes = {node};
  };
  const auto resume_outside = [&] {
    this_thread().resumed.branch = enclosing;
    backend::resume_capture(stream, enclosing != nullptr ? nullptr : &outermost);
  };

  if (enclosing == nullptr) backend::suspend_capture(stream);
  // Whoever began the capture ends it, and so must find it going on.
  rollback after_failure([&] {
    if (backend::is_capturing(stream))
      detail::quietly(
          [&] { backend::forget_failure(cudaGraphDestroy(backend::suspend_capture(stream))); });
    resume_outside();
  });
  if (enclosing != nullptr) backend::add_captured_part(outer, stream);
  cudaGraphNodeParams branch{};
  branch.type = cudaGraphNodeTypeConditional;
  branch.conditional.handle = condition;
  branch.conditional.type = loops ? cudaGraphCondTypeWhile : cudaGraphCondTypeIf;
  branch.conditional.size = 1;
  add_test(outer);
  const std::vector<cudaGraphNode_t> tested = outer.nodes;
  backend::add_node(outer, branch);
  // Half a loop would never end, if the error were caught and the graph launched.
  rollback remove_branch([&] {
    backend::forget_failure(cudaGraphDestroyNode(std::exchange(outer.nodes, tested).front()));
  });

  graph_tail inner{branch.conditional.phGraph_out[0], {}};
  this_thread().resumed.branch = &inner;
  backend::resume_capture(stream, nullptr);
  body.run(nullptr);
  backend::add_captured_part(inner, stream);
  if (loops) add_test(inner);
  remove_branch.dismiss();
  after_failure.dismiss();
  resume_outside();
  return true;
}

#else

template <class Flag>
bool try_branch(native_stream /*stream*/, bool /*loops*/, const Flag* /*flag*/,
                unique_function& /*body*/) {
  return false;
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace backend
GPUCONTAINERS_RUNTIME_END
