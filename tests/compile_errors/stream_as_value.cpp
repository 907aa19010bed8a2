#include <gpucontainers/device_vector.hpp>

void misuse(const gpucontainers::stream& stream) {
  gpucontainers::device_vector<bool> v(4, stream);
}
