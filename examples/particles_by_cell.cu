// Particles in columns: move them, drop those that leave the box, and sort the rest by cell.
#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/soa_vector.hpp>

#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

namespace gc = gpucontainers;

constexpr int cells = 16;

enum column : std::uint8_t { cell, position, velocity };

struct drift {
  GPUCONTAINERS_HOST_DEVICE void operator()(int& home, float& x, const float& speed) const {
    x += speed;
    home = static_cast<int>(x * cells);
  }
};

struct is_outside {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int /*home*/, float x, float /*speed*/) const {
    return x < 0 || x >= 1;
  }
};

std::vector<float> random_values(std::size_t count, float low, float high, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(low, high)(engine);
  return values;
}

int main() try {
  constexpr std::size_t count = 100'000;
  const gc::stream stream;
  auto particles = gc::soa_vector<int, float, float>::from_columns(
      stream, std::vector<int>(count), random_values(count, 0, 1, 1),
      random_values(count, -0.1F, 0.1F, 2));

  gc::for_each_element(particles, drift{});
  const std::size_t lost = particles.erase_if(is_outside{});
  particles.sort_by<cell>();

  const std::vector<int> homes = gc::to_host(particles.column<cell>());
  const std::vector<float> places = gc::to_host(particles.column<position>());
  std::cout << lost << " particles left the box, and the first cell holds "
            << std::count(homes.begin(), homes.end(), 0) << '\n';
  const auto is_home = [](int home, float x) { return home == static_cast<int>(x * cells); };
  const bool is_right = lost != 0 && std::is_sorted(homes.begin(), homes.end()) &&
                        std::equal(homes.begin(), homes.end(), places.begin(), is_home);
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
