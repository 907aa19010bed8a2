#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/memory.h>
#include <thrust/scan.h>

#include "every_call/mixed.hpp"

namespace {

int* get(std::ptrdiff_t count) {
  return thrust::get_temporary_buffer<int>(thrust::device, count).first.get();
}

void give_back(int* buffer, std::ptrdiff_t count) {
  thrust::return_temporary_buffer(thrust::device, buffer, count);
}

int count_by_scan(std::ptrdiff_t count) {
  const auto buffer = thrust::get_temporary_buffer<int>(thrust::device, count).first;
  int* const first = buffer.get();
  thrust::fill_n(thrust::device, first, count, 1);
  thrust::inclusive_scan(thrust::device, first, first + count, first);
  int last = 0;
  cudaMemcpy(&last, first + count - 1, sizeof last, cudaMemcpyDeviceToHost);
  thrust::return_temporary_buffer(thrust::device, buffer, count);
  return last;
}

}  // namespace

const buffer_calls OBJECT{get, give_back, count_by_scan};
