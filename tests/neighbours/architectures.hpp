// What architectures.cu defines, once for each of two builds.
#pragma once

#include <gpucontainers/device_vector.hpp>

namespace other_architecture {
gpucontainers::device_vector<int> make_vector();
}  // namespace other_architecture

namespace own_architecture {
int first_wrong_step();
bool builds_and_ends_objects();
int total_of(const gpucontainers::device_vector<int>& values);
}  // namespace own_architecture
