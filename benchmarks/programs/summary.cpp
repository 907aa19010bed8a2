// Runs every program at three sizes and sums the results up.
#include <cmath>
#include <utility>

#include "../harness.hpp"
#include "outcome.hpp"

namespace programs {
namespace {

constexpr std::array<const char*, way_count> way_names{"Thrust", "Thrust with its pool",
                                                       "only the type changed", "on a stream"};

std::vector<std::pair<outcome (*)(int), void (*)()>>& entries() {
  static std::vector<std::pair<outcome (*)(int), void (*)()>> all;
  return all;
}

void summarize(const std::vector<outcome>& outcomes, way how, double mean_target,
               double worst_target) {
  double log_sum = 0;
  double worst = HUGE_VAL;
  for (const outcome& seconds : outcomes) {
    const double speed = seconds[plain_thrust] / seconds[how];
    log_sum += std::log(speed);
    worst = std::min(worst, speed);
  }
  const std::string name = way_names[how];
  bench::report_figure(name + ": geometric mean",
                       std::exp(log_sum / static_cast<double>(outcomes.size())), "x", mean_target);
  bench::report_figure(name + ": worst case", worst, "x", worst_target);
}

const bench::group warm_runs("programs", [] {
  std::vector<outcome> outcomes;
  for (const auto& each : entries()) {
    for (const int power : {14, 19, 24}) outcomes.push_back(each.first(power));
  }
  summarize(outcomes, pooled_thrust, bench::no_target, bench::no_target);
  summarize(outcomes, type_changed, 1.5, 0.95);
  summarize(outcomes, on_stream, 2, 0.95);
});

const bench::group cold_runs("programs_cold", [] {
  for (const auto& each : entries()) each.second();
});

}  // namespace

entry::entry(outcome (*warm)(int), void (*cold)()) { entries().emplace_back(warm, cold); }

void report(const std::string& work, const outcome& seconds) {
  std::vector<bench::contender> contenders(way_count);
  for (std::size_t how = 0; how < way_count; ++how)
    contenders[how] = {way_names[how], seconds[how]};
  bench::report_contest(work, contenders);
}

}  // namespace programs
