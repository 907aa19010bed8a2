// Draws a Julia set, finds its edges with a Sobel filter, and writes both to edges.pgm.
#include <gpucontainers/gpucontainers.hpp>

#include <cmath>
#include <fstream>
#include <iostream>

namespace gc = gpucontainers;
using pixel = unsigned char;

constexpr std::size_t height = 300;
constexpr std::size_t width = 401;

struct julia {
  GPUCONTAINERS_HOST_DEVICE pixel operator()(gc::cell_position at) const {
    float x = 3.2F * static_cast<float>(at.col) / width - 1.6F;
    float y = 2.4F * static_cast<float>(at.row) / height - 1.2F;
    int steps = 0;
    for (; steps < 25 && x * x + y * y < 4; ++steps) {
      const float next_x = x * x - y * y - 0.8F;
      y = 2 * x * y + 0.156F;
      x = next_x;
    }
    return static_cast<pixel>(10 * steps);
  }
};

/// The gradient of the 3 x 3 cells whose top left corner is `at`.
struct sobel {
  gc::matrix_view<const pixel> image;

  GPUCONTAINERS_HOST_DEVICE pixel operator()(gc::cell_position at) const {
    const auto p = [&](std::size_t r, std::size_t c) -> int {
      return image(at.row + r, at.col + c);
    };
    const int dx = p(0, 2) + 2 * p(1, 2) + p(2, 2) - p(0, 0) - 2 * p(1, 0) - p(2, 0);
    const int dy = p(2, 0) + 2 * p(2, 1) + p(2, 2) - p(0, 0) - 2 * p(0, 1) - p(0, 2);
    return static_cast<pixel>(fminf(sqrtf(static_cast<float>(dx * dx + dy * dy)), 255));
  }
};

int main() try {
  gc::pitched_matrix<pixel> canvas(height, 2 * width);
  const auto image = canvas.block(0, 0, height, width);
  const auto edges = canvas.block(1, width + 1, height - 2, width - 2);
  gc::transform(gc::coordinates(image), image, julia{});
  gc::transform(gc::coordinates(edges), edges, sobel{image});

  const std::vector<pixel> pixels = gc::to_host(canvas);
  std::ofstream file("edges.pgm", std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << "P5 " << canvas.cols() << ' ' << canvas.rows() << " 255\n";
  file.write(reinterpret_cast<const char*>(pixels.data()),
             static_cast<std::streamsize>(pixels.size()));
  file.close();
  std::cout << "wrote edges.pgm\n";

  const std::vector<pixel> middle = gc::to_host(edges.row(height / 2));
  return *std::max_element(middle.begin(), middle.end()) == 255 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
