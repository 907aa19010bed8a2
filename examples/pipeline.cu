// Streams a large array through the GPU; pipeline.hpp has the loop.
#include <iostream>
#include <numeric>

#include "pipeline.hpp"

namespace gc = gpucontainers;

struct square {
  GPUCONTAINERS_HOST_DEVICE double operator()(double x) const { return x * x; }
};

int main() try {
  const gc::stream uploads;
  const gc::stream downloads;
  gc::pinned_vector<double> input(uploads, 1'000'000, gc::no_init);
  gc::pinned_vector<double> output(downloads, input.size(), gc::no_init);
  std::iota(input.begin(), input.end(), 0.0);

  run_pipeline(input, output, 65'536, square{});

  std::cout << input.back() << " squared is " << output.back() << '\n';
  const auto is_square = [](double x, double y) { return square{}(x) == y; };
  return std::equal(input.begin(), input.end(), output.begin(), is_square) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
