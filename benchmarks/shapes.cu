#include <thrust/copy.h>

#include "shapes.hpp"

namespace {

void thrust_copy_of_a_matrix() {
  gc::pitched_matrix<float> m(4096, 4096, gc::dense);
  gc::device_vector<float> v(m.size());
  std::vector<float> host(m.size(), 2.F);
  const auto times = bench::race(
      {9, 1}, [&] { thrust::copy(host.begin(), host.end(), v.begin()); },
      [&] { thrust::copy(host.begin(), host.end(), m.begin()); },
      [&] { thrust::copy(v.begin(), v.end(), host.begin()); },
      [&] { thrust::copy(m.begin(), m.end(), host.begin()); });
  bench::verify(host.back() == 2.F && m(4095, 4095) == 2.F, "thrust::copy");
  bench::report("thrust::copy from the host to a dense matrix", "to a vector", times[0], times[1],
                0.95);
  bench::report("thrust::copy from a dense matrix to the host", "from a vector", times[2], times[3],
                0.95);
}

const bench::group shapes("shapes", [] {
  bench::compare_shapes();
  thrust_copy_of_a_matrix();
});

}  // namespace
