#include <gpucontainers/views.hpp>

__global__ void misuse(gpucontainers::bit_view bits) {
  auto bit = bits[0];
  bit = true;
}
