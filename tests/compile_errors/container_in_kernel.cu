#include <gpucontainers/device_vector.hpp>

__global__ void zero(gpucontainers::device_vector<int> values) { values[0] = 0; }
