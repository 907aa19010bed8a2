// CUDA back end: a graph that loops. It has a kernel, and so is built in the caller's file.
#pragma once

#include <gpucontainers/detail/runtime/backend.hpp>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

// Loops came with CUDA 12.3, and setting their condition takes a kernel.
#if GPUCONTAINERS_CUDA_BACKEND && CUDART_VERSION >= 12030 && defined(__CUDACC__)

template <class Flag>
__global__ void set_condition_kernel(cudaGraphConditionalHandle condition, const Flag* flag) {
  ::cudaGraphSetConditional(condition, *flag ? 1 : 0);
}

/// A graph that runs `body` for as long as `*flag` holds. Null if the driver has no loops.
template <class Flag>
native_graph try_make_loop(native_graph body, const Flag* flag) {
  cudaGraph_t made = nullptr;
  backend::check(cudaGraphCreate(&made, 0), "cudaGraphCreate");
  rollback destroy([&] { backend::forget_failure(::cudaGraphDestroy(made)); });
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
      cudaGraphAddChildGraphNode(&work, round, nullptr, 0, body),
      "gpucontainers: cudaMallocAsync, events and host functions cannot be captured in a graph "
      "that loops");
  backend::check(cudaGraphAddKernelNode(&node, round, &work, 1, &test), "cudaGraphAddKernelNode");
  destroy.dismiss();
  return made;
}

#else

template <class Flag>
native_graph try_make_loop(native_graph /*body*/, const Flag* /*flag*/) {
  return nullptr;
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace backend
GPUCONTAINERS_RUNTIME_END
