// A simulation that runs on the device while the host reads one cell and changes another.
#include <gpucontainers/gpucontainers.hpp>

#include <iostream>

namespace gc = gpucontainers;

struct cool {
  GPUCONTAINERS_HOST_DEVICE float operator()(float temperature) const { return temperature / 2; }
};

int main() try {
  const gc::stream stream;
  gc::mirrored_vector<float> temperatures(stream, 1'000'000, 1024.F);
  temperatures.upload();

  float probe = 0;
  for (int step = 0; step < 4; ++step) {
    temperatures.host_overwrite(7, 1)[0] = 1000;
    const gc::device_span<float> cells = temperatures.device_write();  // Uploads that one cell.
    gc::transform(cells, cells, cool{});
    probe = temperatures.host_read(8, 1)[0];  // Downloads this one.
  }

  std::cout << "probe " << probe << " after moving " << temperatures.transferred_bytes()
            << " bytes\n";
  return probe == 64 && temperatures.transferred_bytes() == 8 * sizeof(float) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
