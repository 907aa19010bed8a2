// The mean of each row, then each row less its mean.
#include <gpucontainers/gpucontainers.hpp>

#include <iostream>

namespace gc = gpucontainers;

struct less_mean {
  float cols;

  GPUCONTAINERS_HOST_DEVICE float operator()(float value, float row_sum) const {
    return value - row_sum / cols;
  }
};

int main() try {
  gc::pitched_matrix<float> m{{1, 2, 6}, {10, 20, 30}};

  gc::device_vector<float> sums(m.rows(), gc::no_init);
  gc::reduce_rows(m, sums);
  gc::transform(m, gc::repeated(sums, m.cols()), m, less_mean{static_cast<float>(m.cols())});

  std::cout << m << '\n';
  return m == gc::pitched_matrix<float>{{-2, -1, 3}, {-10, 0, 10}} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
