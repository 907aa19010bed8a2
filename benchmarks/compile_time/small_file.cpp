// The file that compile_time.sh compiles, once over each library.
#include <vector>

#ifdef USE_THRUST
#include <thrust/device_vector.h>
using vector = thrust::device_vector<int>;
#else
#include <gpucontainers/device_vector.hpp>
using vector = gpucontainers::device_vector<int>;
#endif

#ifdef SORTS
#include <thrust/reduce.h>
#include <thrust/sort.h>

int sort_and_reduce(vector& v) {
  thrust::sort(v.begin(), v.end());
  return thrust::reduce(v.begin(), v.end());
}
#endif

int use_a_vector(const std::vector<int>& input) {
  vector a = input;
  vector b(10, 1);
  b.push_back(2);
  b.resize(20);
  a = b;
  a[0] = 3;
  return a[1];
}
