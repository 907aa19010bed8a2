// Capturing work in a CUDA graph.
#pragma once

#include <cuda_runtime_api.h>

#include "support/test.hpp"

namespace test {

/// Captures `work` in global mode, the strictest, and checks that the capture survived it.
class graph {
 public:
  template <class Work>
  graph(gc::stream_ref stream, const Work& work) : stream_(stream) {
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    CHECK_NOTHROW(work());
    cudaGraph_t captured = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &captured) == cudaSuccess);
    REQUIRE(cudaGraphInstantiate(&executable_, captured, 0) == cudaSuccess);
    cudaGraphDestroy(captured);
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { cudaGraphExecDestroy(executable_); }

  void run() const {
    REQUIRE(cudaGraphLaunch(executable_, stream_) == cudaSuccess);
    stream_.synchronize();
  }

 private:
  gc::stream_ref stream_;
  cudaGraphExec_t executable_ = nullptr;
};

template <class Action>
bool is_refused(const Action& action) {
  return contains(message_of<gc::cuda_error>(action), "cannot be captured in a graph");
}

}  // namespace test
