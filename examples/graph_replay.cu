// Captures one step, temporary vector and scratch memory included, and replays it in a loop.
#include <gpucontainers/gpucontainers.hpp>

#include <cuda_runtime_api.h>
#include <thrust/scan.h>

#include <iostream>

namespace gc = gpucontainers;

void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) throw gc::cuda_error(status, call);
}

int main() try {
  const gc::stream stream;
  gc::device_vector<int> totals(stream, 1000);

  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  {
    // Made and destroyed inside the capture, so its memory belongs to the graph.
    gc::device_vector<int> steps(stream, totals.size(), 1);
    thrust::inclusive_scan(steps.policy(), steps.begin(), steps.end(), steps.begin());
    gc::transform(totals, steps, totals, cuda::std::plus<int>());
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t step = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
  check(cudaGraphInstantiate(&step, graph, 0), "cudaGraphInstantiate");

  for (int i = 0; i < 100; ++i) check(cudaGraphLaunch(step, stream), "cudaGraphLaunch");
  const int last = totals.back();
  std::cout << "after 100 replays: " << last << '\n';

  cudaGraphExecDestroy(step);
  cudaGraphDestroy(graph);
  return last == 100 * 1000 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
