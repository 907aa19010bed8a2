// Built twice. OBJECT names the function and KEY_TYPE the type, so that the two objects have code
// of their own around the library's code that they have in common.
#include <gpucontainers/gpucontainers.hpp>

#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <vector>

#include "linking/shared_kernels.hpp"

namespace gc = gpucontainers;

bool OBJECT() {
  gc::device_vector<KEY_TYPE> v{3, 1, 2};
  thrust::sort(v.begin(), v.end());
  const bool is_sorted = v == std::vector<KEY_TYPE>{1, 2, 3};
  v.resize(1'000'000, 1);
  gc::transform(v, v, v, cuda::std::plus<KEY_TYPE>());
  return is_sorted && thrust::reduce(v.begin(), v.end()) == 2'000'006;
}
