// A log of samples that grows on the device without ever moving.
#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/memory/virtual_allocator.hpp>

#include <iostream>

namespace gc = gpucontainers;

int main() try {
  gc::device_vector<float, gc::virtual_allocator<float>> samples{0.5F};
  const gc::device_ptr<float> first = samples.data();

  for (int batch = 1; batch <= 20; ++batch) {
    samples.insert(samples.end(), 1'000'000, static_cast<float>(batch));
  }

  std::cout << samples.size() << " samples, the first still at " << first << '\n';
  return samples.data() == first && *first == 0.5F && samples.back() == 20.F ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
