#include <gpucontainers/device_vector.hpp>

void write(const gpucontainers::device_vector<int>& v) { v[0] = 1; }
