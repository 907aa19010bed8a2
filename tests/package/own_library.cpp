#include <gpucontainers/device_vector.hpp>

gpucontainers::device_vector<int> make_sevens(std::size_t count) {
  return gpucontainers::device_vector<int>(count, 7);
}
