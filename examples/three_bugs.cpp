// A small simulation with a leak, a hidden wait and a stale view, and how each is found.
// docs/debugging.md tells the story.
#define GPUCONTAINERS_CHECKED 1

#include <gpucontainers/algorithm.hpp>

#include <cstddef>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace gc = gpucontainers;

namespace {

class simulation {
 public:
  simulation() { positions_.set_label("positions"); }

  void step() {
    const gc::label_scope stage("step");
    gc::device_vector<float> forces(stream_, positions_.size(), 0.5F);
    gc::copy(forces, positions_);
    // The hidden wait: this looks like any other read of a vector.
    if (checks_bounds && positions_[0] > 1e6F) throw std::range_error("a particle has escaped");
  }

  void save_frame() {
    const gc::label_scope stage("frames");
    // The leak: only the last frame is ever used.
    frames_.push_back(positions_);
  }

  void add_particle() { positions_.push_back(0); }
  gc::device_span<float> positions() { return positions_; }

  bool checks_bounds = true;

 private:
  gc::stream stream_;
  gc::device_vector<float> positions_ = gc::device_vector<float>(stream_, std::size_t{1} << 22U);
  std::vector<gc::device_vector<float>> frames_;
};

template <class Action>
bool is_caught(const Action& action) {
  try {
    action();
  } catch (const std::logic_error& error) {
    std::cout << error.what() << '\n';
    return true;
  }
  return false;
}

bool finds_the_leak(simulation& particles) {
  for (int step = 1; step <= 64; ++step) {
    particles.step();
    if (step % 8 == 0) particles.save_frame();
  }
  const gc::memory_report report = gc::report_memory();
  std::cout << report;
  return report.rows.at(0).label == "frames" && report.rows[0].blocks == 8;
}

bool finds_the_hidden_wait(simulation& particles) {
  const gc::no_wait_scope hot_loop;
  const bool was_found = is_caught([&] { particles.step(); });
  particles.checks_bounds = false;
  return was_found && !is_caught([&] { particles.step(); });
}

bool finds_the_stale_view(simulation& particles) {
  const gc::device_span<float> view = particles.positions();
  particles.add_particle();
  return is_caught([&] { gc::fill(view, 0.F); });
}

}  // namespace

int main() try {
  simulation particles;
  return finds_the_leak(particles) && finds_the_hidden_wait(particles) &&
                 finds_the_stale_view(particles)
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
