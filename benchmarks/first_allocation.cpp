// A program's first large allocation, each time in a new process whose context is already up.
#include <cuda_runtime_api.h>

#include <cstdio>

#include "harness.hpp"

namespace {

template <class Allocator>
void allocate_first() {
  const gc::device_vector<char, Allocator> v(bench::gibibyte, gc::no_init);
}

double median_over_processes(const std::string& argument) {
  std::vector<double> times(5);
  for (double& time : times) time = bench::seconds_in_new_process(argument);
  return bench::median(times);
}

const bench::group first_allocation("first_allocation", [] {
  const double plain = median_over_processes("--first=cudaMalloc");
  bench::report("first 1 GiB allocation and free", "cudaMalloc", plain,
                median_over_processes("--first=pool"), bench::no_target);
  bench::report("the same after a small vector", "cudaMalloc", plain,
                median_over_processes("--first=started_pool"), bench::no_target);
  bench::report("the same with device_malloc_allocator", "cudaMalloc", plain,
                median_over_processes("--first=unpooled"), bench::no_target);
});

}  // namespace

bool bench::time_first_allocation(const std::string& argument) {
  void (*work)() = nullptr;
  if (argument == "--first=cudaMalloc") {
    work = [] {
      void* block = nullptr;
      verify(cudaMalloc(&block, gibibyte) == cudaSuccess, "cudaMalloc");
      cudaFree(block);
    };
  } else if (argument == "--first=pool") {
    work = allocate_first<gc::device_allocator<char>>;
  } else if (argument == "--first=started_pool") {
    const gc::device_vector<char> small(1);
    work = allocate_first<gc::device_allocator<char>>;
  } else if (argument == "--first=unpooled") {
    work = allocate_first<gc::device_malloc_allocator<char>>;
  } else {
    return false;
  }
  std::printf("%.9f\n", seconds_of(1, work));
  return true;
}
