// A program's first large allocation, each time in a new process whose context is already up.
#include <cuda_runtime_api.h>

#include "harness.hpp"

namespace {

template <class Allocator>
double time_vector() {
  return bench::seconds_of(
      1, [] { const gc::device_vector<char, Allocator> v(bench::gibibyte, gc::no_init); });
}

const bench::errand plain("first cudaMalloc", [] {
  return bench::seconds_of(1, [] {
    void* block = nullptr;
    bench::verify(cudaMalloc(&block, bench::gibibyte) == cudaSuccess, "cudaMalloc");
    cudaFree(block);
  });
});
const bench::errand pooled("first pooled", time_vector<gc::device_allocator<char>>);
const bench::errand unpooled("first unpooled", time_vector<gc::device_malloc_allocator<char>>);
const bench::errand after_small("first large", [] {
  const gc::device_vector<char> small(1);
  return time_vector<gc::device_allocator<char>>();
});

double median_over_processes(const bench::errand& errand) {
  std::vector<double> times(3);
  for (double& time : times) time = errand.in_new_process();
  return bench::median(times);
}

const bench::group first_allocation("first_allocation", [] {
  const double peer = median_over_processes(plain);
  const auto compare = [peer](const char* work, const bench::errand& ours) {
    bench::report(work, "cudaMalloc", peer, median_over_processes(ours), bench::no_target);
  };
  compare("first 1 GiB allocation and free", pooled);
  compare("the same after a small vector", after_small);
  compare("the same with device_malloc_allocator", unpooled);
});

}  // namespace
