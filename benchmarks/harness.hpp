// Timing contenders side by side and reporting the ratio.
#pragma once

#include <gpucontainers/gpucontainers.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace gc = gpucontainers;

namespace bench {

inline constexpr std::size_t kibibyte = std::size_t{1} << 10U;
inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;
inline constexpr std::size_t gibibyte = std::size_t{1} << 30U;

/// Stands for a row that is reported without a target.
inline constexpr double no_target = 0;

/// Defining one adds a group of benchmarks to the program.
struct group {
  group(const char* name, void (*run)());
};

/// Ends the program if a result is wrong.
void verify(bool is_right, const std::string& what);

/// The speed is `peer_seconds / our_seconds`, and should reach `target`.
void report(const std::string& work, const std::string& peer, double peer_seconds,
            double our_seconds, double target);

struct contender {
  std::string name;
  double seconds;
};

/// Several ways of doing one piece of work. The first is the baseline.
void report_contest(const std::string& work, const std::vector<contender>& contenders);

struct speed {
  std::string heading;
  double ratio;
};

/// One piece of work's speed against its peer, in several settings.
void report_speeds(const std::string& work, const std::vector<speed>& speeds);

/// Anything but a time. It should reach `target`.
void report_figure(const std::string& what, double value, const std::string& unit, double target);

std::string size_text(std::size_t bytes);

inline std::string of_count(const std::string& work, int count) {
  return work + ", " + std::to_string(count);
}

/// This program, or its twin that links `gpucontainers::every_thrust_call`.
enum class build : bool { usual, every_call };

/// Work for a process of its own. It must be defined before `main` starts.
class errand {
 public:
  errand(const std::string& name, double (*run)());
  errand(const std::string& name, std::vector<double> (*run)());

  /// What `run` returns there.
  [[nodiscard]] double in_new_process() const { return all_in_new_process(build::usual).at(0); }
  [[nodiscard]] std::vector<double> all_in_new_process(build which) const;

 private:
  std::string name_;
};

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

inline void synchronize_device() {
  gc::detail::backend::check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

/// Wall time a call, over `calls` calls and a final wait for the device.
template <class Work>
double seconds_of(int calls, const Work& work) {
  synchronize_device();
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) work();
  synchronize_device();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

struct effort {
  int rounds = 15;
  int calls = 1;
};

/// The median time a call of each contender. They take turns, after one round of warm-up, and
/// `prepare` runs untimed before each turn.
template <class Prepare, class... Work>
std::array<double, sizeof...(Work)> race_after(effort plan, const Prepare& prepare,
                                               const Work&... work) {
  std::array<std::vector<double>, sizeof...(Work)> times;
  for (int round = -1; round < plan.rounds; ++round) {
    if (round == 0) times = {};
    std::size_t turn = 0;
    ((prepare(), times[turn++].push_back(seconds_of(plan.calls, work))), ...);
  }
  std::array<double, sizeof...(Work)> medians{};
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

template <class... Work>
std::array<double, sizeof...(Work)> race(effort plan, const Work&... work) {
  return race_after(
      plan, [] {}, work...);
}

/// Times the peer first, with our pool released: the small block that it keeps would make the
/// peer's small `cudaMalloc` calls cheaper than in a program without this library.
template <class Peer, class Ours>
std::array<double, 2> race_apart(effort plan, const Peer& peer, const Ours& ours) {
  gc::device_pool::current().release();
  const double theirs = race(plan, peer)[0];
  return {theirs, race(plan, ours)[0]};
}

/// A CUB `call(scratch, bytes)` as work that has its scratch memory.
template <class Call>
auto with_scratch_ready(Call call) {
  std::size_t bytes = 0;
  call(nullptr, bytes);
  return [call, scratch = gc::device_vector<char>(bytes + 1)] {
    std::size_t size = scratch.size();
    call(const_cast<char*>(scratch.data().get()), size);
  };
}

/// Scrambles an index, for data that is not constant and is the same on every run.
struct scramble {
  GPUCONTAINERS_HOST_DEVICE unsigned operator()(std::size_t index) const {
    index = (index + 1) * 0x9e3779b97f4a7c15U;
    return static_cast<unsigned>(((index ^ (index >> 29U)) * 0xbf58476d1ce4e5b9U) >> 32U);
  }
};

}  // namespace bench
