// A whole simulation in one launch. Particles drift along a line, and each step counts the pairs
// that touch. Only when one has moved far are particles removed and born, and the list of
// neighbours rebuilt. The host never learns how many there are, but it hears if the list was too
// short.
#include <gpucontainers/gpucontainers.hpp>

#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>
#include <vector>

namespace gc = gpucontainers;

constexpr int steps = 30;
constexpr int reach = 40;
/// Two particles that each move by half of this can close it.
constexpr int skin = 60;
constexpr int cell_width = reach + skin;
constexpr int cell_count = 64;
constexpr int line_end = cell_count * cell_width;

/// The columns are a place, a speed, and the place at the last rebuild.
using particles = gc::bounded_soa_vector<int, int, int>;
using particle = particles::value_type;

struct drift {
  GPUCONTAINERS_HOST_DEVICE void operator()(int& place, int speed, int /*anchor*/) const {
    place += speed;
  }
};

struct has_moved_far {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int place, int /*speed*/, int anchor) const {
    return 2 * (place - anchor) > skin || 2 * (anchor - place) > skin;
  }
};

struct is_inside {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int place, int /*speed*/, int /*anchor*/) const {
    return 0 <= place && place < line_end;
  }
};

struct drop_anchor {
  GPUCONTAINERS_HOST_DEVICE void operator()(int place, int /*speed*/, int& anchor) const {
    anchor = place;
  }
};

struct cell_of {
  GPUCONTAINERS_HOST_DEVICE int operator()(int place) const { return place / cell_width; }
};

struct are_within {
  gc::bounded_span<const int> places;
  int distance;

  GPUCONTAINERS_HOST_DEVICE bool operator()(std::size_t a, std::size_t b) const {
    const int gap = places[a] - places[b];
    return -distance <= gap && gap <= distance;
  }
};

/// Lists a particle with the later ones of its cell and of the next.
struct list_neighbours {
  are_within are_near;
  gc::ragged_view<const std::size_t> cells;
  gc::bounded_soa_view<std::size_t, std::size_t> pairs;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t own, int cell) const {
    for (auto row = static_cast<std::size_t>(cell), end = row + 2; row < end && row < cells.rows();
         ++row) {
      for (const std::size_t other : cells[row]) {
        if (other > own && are_near(own, other)) pairs.push_back(own, other);
      }
    }
  }
};

struct end_step {
  GPUCONTAINERS_HOST_DEVICE void operator()(int touching, int& contacts, int& done,
                                            bool& keep_going) const {
    contacts += touching;
    keep_going = ++done < steps;
  }
};

/// Throws `gc::append_overflow` if a list of `most_pairs` is too short at any step.
int contacts_on_device(const std::vector<particle>& start, const std::vector<particle>& newborn,
                       std::size_t most_pairs) {
  const gc::stream stream;
  const std::size_t capacity = start.size() + steps * newborn.size();
  const thrust::counting_iterator<std::size_t> numbers(0);
  particles live(stream, capacity);
  particles kept(stream, capacity);
  particles born(stream, newborn.size());
  gc::bounded_vector<int> homes(stream, capacity);
  gc::bounded_vector<std::size_t> order(stream, capacity);
  gc::ragged_vector<std::size_t> cells(stream, cell_count, capacity);
  gc::bounded_soa_vector<std::size_t, std::size_t> pairs(stream, most_pairs);
  gc::device_scalar<bool> is_stale(stream, true);
  gc::device_scalar<bool> keep_going(stream, true);
  gc::device_scalar<int> touching(stream, 0);
  gc::device_scalar<int> contacts(stream, 0);
  gc::device_scalar<int> done(stream, 0);
  live.assign_range(start);
  born.assign_range(newborn);

  const auto rebuild = [&] {
    gc::copy_if_into(live, kept, is_inside{});
    gc::append_into(born, kept);
    gc::transform_into(kept.column<0>(), homes, cell_of{});
    gc::sort_by_key_into(homes, numbers, homes, order, gc::below(cell_count));
    gc::gather_into(order, kept, live);
    gc::for_each_element(live, drop_anchor{});
    cells.assign_sorted_keys_async(homes, numbers);
    pairs.clear();
    gc::for_each_element(gc::zip(gc::indices(capacity), homes),
                         list_neighbours{{live.column<0>(), reach + skin}, cells, pairs});
  };
  const gc::graph simulation = gc::capture(stream, [&] {
    gc::run_while(keep_going, [&] {
      gc::run_if(is_stale, rebuild);
      gc::count_if_into(pairs, touching, are_within{live.column<0>(), reach});
      gc::for_each_element(live, drift{});
      gc::count_if_into(live, is_stale, has_moved_far{});
      gc::for_each_element(
          gc::zip(touching.view(), contacts.view(), done.view(), keep_going.view()), end_step{});
    });
  });
  simulation.launch();
  stream.synchronize();
  return contacts.value();
}

/// The same with no list, to check it.
int contacts_on_host(std::vector<particle> live, const std::vector<particle>& newborn) {
  using cuda::std::apply;
  int contacts = 0;
  bool is_stale = true;
  for (int step = 0; step < steps; ++step) {
    if (is_stale) {
      live.erase(std::remove_if(live.begin(), live.end(),
                                [](particle each) { return !apply(is_inside{}, each); }),
                 live.end());
      live.insert(live.end(), newborn.begin(), newborn.end());
      for (particle& each : live) apply(drop_anchor{}, each);
    }
    std::vector<int> places;
    is_stale = false;
    for (particle& each : live) {
      const int place = cuda::std::get<0>(each);
      for (const int other : places) contacts += std::abs(place - other) <= reach ? 1 : 0;
      places.push_back(place);
      apply(drift{}, each);
      is_stale = is_stale || apply(has_moved_far{}, each);
    }
  }
  return contacts;
}

int main() try {
  std::mt19937 engine(1);
  const auto random_particles = [&](std::size_t count) {
    std::vector<particle> result(count);
    for (particle& each : result)
      each = {std::uniform_int_distribution<int>(0, line_end - 1)(engine),
              std::uniform_int_distribution<int>(-9, 9)(engine), 0};
    return result;
  };
  const std::vector<particle> start = random_particles(1000);
  const std::vector<particle> newborn = random_particles(10);

  for (std::size_t most_pairs = 1000;;) {
    try {
      const int contacts = contacts_on_device(start, newborn, most_pairs);
      std::cout << contacts << " contacts in " << steps << " steps\n";
      return contacts == contacts_on_host(start, newborn) ? 0 : 1;
    } catch (const gc::append_overflow& error) {
      std::cout << "a list of " << most_pairs << " pairs was too short for " << error.needed()
                << '\n';
      most_pairs = error.needed() + error.needed() / 4;
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
