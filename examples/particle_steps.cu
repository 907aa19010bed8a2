// A whole simulation in one launch. At each step the particles move, those that have left the box
// are culled, and the rest are binned and summed by cell. The host never learns how many there are.
#include <gpucontainers/gpucontainers.hpp>

#include <iostream>
#include <random>
#include <vector>

#if THRUST_VERSION >= 300100
#include <cuda/iterator>
#else
#include <thrust/iterator/constant_iterator.h>
#endif

namespace gc = gpucontainers;

#if THRUST_VERSION >= 300100
using cuda::constant_iterator;
#else
using thrust::constant_iterator;
#endif

constexpr int cells = 16;
constexpr int cell_width = 1000;
constexpr int steps = 20;

struct particle {
  int place;
  int speed;
  int mass;
};

struct moved {
  GPUCONTAINERS_HOST_DEVICE particle operator()(particle each) const {
    return {each.place + each.speed, each.speed, each.mass};
  }
};

struct is_inside {
  GPUCONTAINERS_HOST_DEVICE bool operator()(const particle& each) const {
    return 0 <= each.place && each.place < cells * cell_width;
  }
};

struct cell_of {
  GPUCONTAINERS_HOST_DEVICE int operator()(const particle& each) const {
    return each.place / cell_width;
  }
};

struct mass_of {
  GPUCONTAINERS_HOST_DEVICE int operator()(const particle& each) const { return each.mass; }
};

struct count_step {
  GPUCONTAINERS_HOST_DEVICE void operator()(int& done, bool& keep_going) const {
    keep_going = ++done < steps;
  }
};

std::vector<particle> random_particles(std::size_t count) {
  std::mt19937 engine(1);
  const auto draw = [&](int low, int high) {
    return std::uniform_int_distribution<int>(low, high)(engine);
  };
  std::vector<particle> result(count);
  for (particle& each : result)
    each = {draw(0, cells * cell_width - 1), draw(-200, 200), draw(1, 9)};
  return result;
}

int main() try {
  const std::vector<particle> start = random_particles(20'000);
  const gc::stream stream;
  gc::bounded_vector<particle> particles(stream, start.size());
  gc::bounded_vector<particle> inside(stream, start.size());
  gc::bounded_vector<int> homes(stream, start.size());
  gc::bounded_vector<int> masses(stream, start.size());
  gc::bounded_vector<int> occupied(stream, cells);
  gc::bounded_vector<int> cell_masses(stream, cells);
  gc::bounded_vector<int> cell_starts(stream, cells);
  gc::ragged_vector<int> masses_by_cell(stream, cells, start.size());
  gc::device_scalar<int> done(stream, 0);
  gc::device_scalar<bool> keep_going(stream, true);
  particles.assign_range(start);

  const gc::graph simulation = gc::capture_while(stream, keep_going, [&] {
    gc::transform_into(particles, particles, moved{});
    gc::copy_if_into(particles, inside, is_inside{});

    // Sorted by cell, the particles of one cell lie side by side.
    gc::transform_into(inside, homes, cell_of{});
    gc::sort_by_key_into(homes, inside, homes, particles);
    gc::reduce_by_key_into(homes, constant_iterator<int>(1), occupied, cell_starts);
    gc::exclusive_scan_into(cell_starts, cell_starts);

    gc::transform_into(particles, masses, mass_of{});
    gc::reduce_by_key_into(homes, masses, occupied, cell_masses);
    // A kernel could now look a cell up by its number.
    masses_by_cell.assign_keys_async(homes, masses);

    gc::for_each_element(gc::zip(done.view(), keep_going.view()), count_step{});
  });
  simulation.launch();

  // These reads would throw had any vector been too small at any step.
  std::cout << particles.size() << " particles are left\n"
            << "the cells start at " << cell_starts << "\nand weigh " << cell_masses << '\n';

  std::vector<int> expected(cells);
  for (particle each : start) {
    each.place += steps * each.speed;
    if (is_inside{}(each)) expected.begin()[cell_of{}(each)] += each.mass;
  }
  const bool is_right =
      gc::to_host(cell_masses) == expected &&
      masses_by_cell[0].size() == static_cast<std::size_t>(gc::to_host(cell_starts)[1]);
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
