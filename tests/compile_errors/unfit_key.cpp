#include <gpucontainers/device_vector.hpp>

struct particle {
  int cell;
};

bool slip(particle a, particle b) {
  return gpucontainers::by([](particle, particle) { return true; })(a, b);
}
