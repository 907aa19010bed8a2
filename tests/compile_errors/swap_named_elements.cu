#include <gpucontainers/views.hpp>

__global__ void misuse(gpucontainers::device_span<int> v) {
  auto a = v[0];
  auto b = v[1];
  swap(a, b);
}
