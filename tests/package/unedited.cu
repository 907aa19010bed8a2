// A Thrust program that includes nothing of the library's.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>

#ifndef GPUCONTAINERS_VERSION_MAJOR
#error The target has not put its header ahead of this file.
#endif

int main() {
  const thrust::counting_iterator<int> numbers(1);
  return thrust::reduce(thrust::device, numbers, numbers + 4) == 10 ? 0 : 1;
}
