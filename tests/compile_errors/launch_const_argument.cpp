#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/launch.hpp>

void kernel(int count, int* to, float* other);

void misuse(const gpucontainers::device_vector<int>& v) {
  gpucontainers::launch({1, 1}, kernel, 1, v, v);
}
