// One line lets ordinary Thrust code run ahead of the GPU.
#include <gpucontainers/device_vector.hpp>

#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include <iostream>

namespace gc = gpucontainers;

/// Knows nothing of streams. On its own, it waits for the GPU after every line.
void add_ramp(gc::device_vector<int>& totals) {
  gc::device_vector<int> ramp(totals.size(), 1);
  thrust::inclusive_scan(ramp.begin(), ramp.end(), ramp.begin());
  thrust::transform(totals.begin(), totals.end(), ramp.begin(), totals.begin(),
                    cuda::std::plus<int>());
}

int main() try {
  gc::device_vector<int> totals(1000);
  const gc::activity before = gc::thread_activity();
  {
    const gc::stream_scope scope;
    for (int step = 0; step < 100; ++step) add_ramp(totals);
  }  // Waits here.
  std::cout << "100 steps: " << gc::thread_activity() - before << '\n';
  return thrust::reduce(totals.begin(), totals.end()) == 100 * 500'500 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
