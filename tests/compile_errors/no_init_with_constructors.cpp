#include <gpucontainers/device_vector.hpp>

#include <memory>
#include <string>

void leave_unconstructed() {
  const gpucontainers::device_vector<std::string, std::allocator<std::string>> v(
      3, gpucontainers::no_init);
}
