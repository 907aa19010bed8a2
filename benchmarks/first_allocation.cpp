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
const bench::errand on_stream("first on a stream", [] {
  const gc::stream stream;
  return bench::seconds_of(
      1, [&] { const gc::device_vector<char> v(stream, bench::gibibyte, gc::no_init); });
});

// Without the free, which our cache saves.
const bench::errand plain_alone("first cudaMalloc alone", [] {
  void* block = nullptr;
  return bench::seconds_of(
      1, [&] { bench::verify(cudaMalloc(&block, bench::gibibyte) == cudaSuccess, "cudaMalloc"); });
});
const bench::errand pooled_alone("first pooled alone", [] {
  gc::device_vector<char> v;
  return bench::seconds_of(1, [&] { v.resize(bench::gibibyte, gc::no_init); });
});

double median_over_processes(const bench::errand& errand) {
  std::vector<double> times(3);
  for (double& time : times) time = errand.in_new_process();
  return bench::median(times);
}

const bench::group first_allocation("first_allocation", [] {
  const double peer = median_over_processes(plain);
  const auto compare = [](const char* work, double theirs, const bench::errand& ours,
                          double target = bench::no_target) {
    bench::report(work, "cudaMalloc", theirs, median_over_processes(ours), target);
  };
  compare("first 1 GiB allocation and free", peer, pooled, 0.6);
  compare("the same with device_malloc_allocator", peer, unpooled);
  compare("the same on a stream", peer, on_stream);
  compare("first 1 GiB allocation alone", median_over_processes(plain_alone), pooled_alone);
});

}  // namespace
