// The mean of each row by reduce_by_key, then each row less its mean.
#include <gpucontainers/gpucontainers.hpp>

#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>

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

  const auto keys = gc::row_keys(m);
  gc::device_vector<float> sums(m.rows(), gc::no_init);
  thrust::reduce_by_key(keys.begin(), keys.end(), m.begin(), thrust::make_discard_iterator(),
                        sums.begin());
  gc::transform(m, gc::repeated(sums, m.cols()), m, less_mean{static_cast<float>(m.cols())});

  std::cout << m << '\n';
  return m == gc::pitched_matrix<float>{{-2, -1, 3}, {-10, 0, 10}} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
