// Runs every program at three sizes and sums the results up.
#include <cmath>
#include <tuple>
#include <utility>

#include "../harness.hpp"
#include "outcome.hpp"

namespace programs {
namespace {

constexpr std::array<const char*, way_count> way_names{"Thrust",
                                                       "Thrust's pool",
                                                       "Thrust's pool, hoisted",
                                                       "RMM",
                                                       "RMM, hoisted",
                                                       "only the type changed",
                                                       "in a stream_scope",
                                                       "on a stream",
                                                       "results on the device"};

std::vector<const entry*>& entries() {
  static std::vector<const entry*> all;
  return all;
}

struct run {
  std::string work;
  style kind;
  int power;
  outcome seconds;

  [[nodiscard]] double best_peer() const {
    double best = HUGE_VAL;
    for (int how = pooled_thrust; how < type_changed; ++how) {
      if (seconds[static_cast<way>(how)] != 0)
        best = std::min(best, seconds[static_cast<way>(how)]);
    }
    return best;
  }
};

/// Of `speed(run)` over the programs in the ordinary style.
template <class Speed>
void report_mean(const std::vector<run>& runs, const std::string& what, double target,
                 const Speed& speed) {
  double log_sum = 0;
  double count = 0;
  for (const run& each : runs) {
    if (each.kind != style::ordinary) continue;
    log_sum += std::log(speed(each));
    ++count;
  }
  bench::report_figure("geometric mean of the four: " + what, std::exp(log_sum / count), "x",
                       target);
}

void summarize(const std::vector<run>& runs) {
  constexpr outcome mean_targets{0, 0, 0, 0, 0, 1.85, 2.5, 2, 3.5};
  for (std::size_t how = pooled_thrust; how < way_count; ++how) {
    if (how < type_changed && runs[0].seconds[how] == 0) continue;
    report_mean(runs, way_names[how], mean_targets[how],
                [&](const run& each) { return each.seconds[plain_thrust] / each.seconds[how]; });
  }
  report_mean(runs, "only the type changed, over each row's best tuned peer", 1.15,
              [](const run& each) { return each.best_peer() / each.seconds[type_changed]; });
  report_mean(runs, "results on the device, over each row's best tuned peer", 1.7,
              [](const run& each) { return each.best_peer() / each.seconds[on_device]; });
  for (const way how : {type_changed, in_scope, on_stream}) {
    double worst = HUGE_VAL;
    for (const run& each : runs) {
      worst = std::min(worst, each.seconds[plain_thrust] / each.seconds[how]);
    }
    bench::report_figure(std::string("worst row of all: ") + way_names[how], worst, "x", 0.95);
  }
}

/// With only the type changed, over Thrust with a pool.
void compare_with_pool(const std::vector<run>& runs) {
  double log_sum = 0;
  for (const run& each : runs) {
    const bool has_own_target = each.kind == style::sorting && each.power >= 20;
    bench::report(each.work + ", only the type changed", way_names[pooled_thrust],
                  each.seconds[pooled_thrust], each.seconds[type_changed],
                  has_own_target ? 1.3 : 0.95);
    log_sum += std::log(each.seconds[pooled_thrust] / each.seconds[type_changed]);
  }
  bench::report_figure("geometric mean of all: only the type changed, over Thrust's pool",
                       std::exp(log_sum / static_cast<double>(runs.size())), "x", 1.2);
}

void report_peers(const run& each) {
  std::vector<bench::speed> speeds;
  for (std::size_t how = pooled_thrust; how < type_changed; ++how) {
    if (each.seconds[how] == 0) continue;
    speeds.push_back({way_names[how], each.seconds[plain_thrust] / each.seconds[how]});
  }
  bench::report_speeds(each.work, speeds);
}

const bench::group warm_runs("programs", [] {
  std::vector<run> runs;
  for (const entry* listed : entry::all()) {
    const entry& each = *listed;
    for (const int power : {14, each.kind == style::sorting ? 20 : 19, 24}) {
      const run& done = runs.emplace_back(run{each.at(power), each.kind, power, each.warm(power)});
      const auto timed = [&](way how) {
        return bench::contender{way_names[how], done.seconds[how]};
      };
      std::vector<bench::contender> contenders{timed(plain_thrust),
                                               {"best tuned peer", done.best_peer()},
                                               timed(type_changed),
                                               timed(in_scope),
                                               timed(on_stream)};
      if (each.kind == style::ordinary) contenders.push_back(timed(on_device));
      bench::report_contest(done.work, contenders);
    }
  }
  summarize(runs);
  compare_with_pool(runs);
  std::for_each(runs.begin(), runs.end(), report_peers);
});

const bench::group cold_runs("programs_cold", [] {
  for (const entry* each : entry::all()) {
    if (each->kind != style::ordinary) continue;
    const outcome seconds = each->cold();
    std::vector<bench::contender> contenders;
    contenders.reserve(cold_ways.size());
    for (const way how : cold_ways) contenders.push_back({way_names[how], seconds[how]});
    bench::report_contest(each->at(cold_power), contenders);
  }
});

}  // namespace

entry::entry(const char* title, style manner, outcome (*warm_times)(int), outcome (*cold_times)(),
             double (*run_once)(way, int))
    : name(title), kind(manner), warm(warm_times), cold(cold_times), once(run_once) {
  entries().push_back(this);
}

std::vector<const entry*> entry::all() {
  std::vector<const entry*> sorted = entries();
  std::sort(sorted.begin(), sorted.end(), [](const entry* a, const entry* b) {
    return std::tie(a->kind, a->name) < std::tie(b->kind, b->name);
  });
  return sorted;
}

}  // namespace programs
