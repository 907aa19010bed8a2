#include <gpucontainers/views.hpp>

__global__ void misuse(gpucontainers::device_span<int> v) {
  const auto a = v[0];
  int local = 1;
  swap(local, a);
}
