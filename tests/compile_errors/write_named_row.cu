#include <gpucontainers/views.hpp>

__global__ void misuse(gpucontainers::soa_view<int, int> rows) {
  auto row = rows[0];
  row = rows[1];
}
