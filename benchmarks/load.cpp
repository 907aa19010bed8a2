// How sixteen threads' time and memory grow with ten times the work.
#include "support/load.hpp"

#include "harness.hpp"

namespace {

struct cost {
  double seconds;
  double peak_bytes;
};

cost cost_of(std::size_t operations, std::size_t most_elements) {
  test::load load(most_elements);
  const auto run = [&](std::size_t count) { bench::verify(load.run(count) == 0, "the load"); };
  run(2000);
  gc::device_pool::current().reset_peak();
  const double seconds = bench::seconds_of(1, [&] { run(operations); });
  const gc::pool_statistics after = gc::device_pool::current().statistics();
  bench::verify(after.in_use == 0, "memory in use after the load");
  return {seconds, static_cast<double>(after.peak)};
}

const bench::group load("load", [] {
  const cost base = cost_of(20'000, 10'000);
  const auto compare = [&](const std::string& change, cost larger) {
    bench::report_figure("time, with " + change, larger.seconds / base.seconds, "x",
                         bench::no_target);
    bench::report_figure("peak device memory, with " + change, larger.peak_bytes / base.peak_bytes,
                         "x", bench::no_target);
  };
  compare("ten times the operations", cost_of(200'000, 10'000));
  compare("ten times the elements", cost_of(20'000, 100'000));
});

}  // namespace
