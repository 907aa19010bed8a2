#include <gpucontainers/views.hpp>

__global__ void misuse(gpucontainers::device_span<int> v) {
  auto sum = v[0];
  sum += v[1];
  v[2] = sum;
}
