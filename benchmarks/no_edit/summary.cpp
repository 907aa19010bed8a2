// Whole programs as they are, with and without gpucontainers::every_thrust_call. Each way runs in a
// process of its own.
#include <cmath>

#include "../harness.hpp"
#include "../programs/outcome.hpp"
#include "no_edit/components.hpp"
#include "no_edit/heat.hpp"
#include "no_edit/malloc_cache.hpp"

namespace no_edit {
namespace {

using programs::way;

constexpr std::array<int, 3> powers{14, 19, 24};

struct program {
  std::string name;
  /// Returns a checksum.
  double (*run)(way how, int power);
};

/// The first few have no version over our vector.
constexpr std::size_t thrust_only_count = 2;

std::vector<program> all_programs() {
  std::vector<program> all{
      {"connected components",
       [](way /*how*/, int power) -> double { return count_components(1 << power); }},
      {"sparse solver", [](way /*how*/, int power) { return solve_heat(1 << power); }}};
  for (const programs::entry* each : programs::entry::all())
    all.push_back({each->name, each->once});
  return all;
}

/// A time and a checksum for each program at each size.
std::vector<double> time_programs(way how) {
  std::vector<double> found;
  for (const program& each : all_programs()) {
    for (const int power : powers) {
      // No program inherits another's pool.
      gc::device_pool::current().release();
      double checksum = 0;
      const auto [seconds] =
          bench::race({power < 24 ? 9 : 3, 1}, [&] { checksum = each.run(how, power); });
      found.insert(found.end(), {seconds, checksum});
    }
  }
  return found;
}

const bench::errand as_written("as written", [] { return time_programs(programs::plain_thrust); });
const bench::errand type_changed("type changed",
                                 [] { return time_programs(programs::type_changed); });
const bench::errand with_cache("with a cache", [] {
  bench::start_malloc_cache();
  return time_programs(programs::plain_thrust);
});

struct row {
  double plain = HUGE_VAL;
  double cached = HUGE_VAL;
  double unedited = HUGE_VAL;
  double changed = HUGE_VAL;
  double changed_and_linked = HUGE_VAL;
};

/// The ways take turns, and each keeps its best.
std::vector<row> measure() {
  std::vector<row> rows(all_programs().size() * powers.size());
  std::vector<double> expected;
  const auto take = [&](double row::*column, const bench::errand& errand, bench::build built) {
    const std::vector<double> found = errand.all_in_new_process(built);
    if (expected.empty()) expected = found;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      bench::verify(programs::is_close(found.at(2 * i + 1), expected[2 * i + 1]),
                    all_programs()[i / powers.size()].name);
      rows[i].*column = std::min(rows[i].*column, found[2 * i]);
    }
  };
  for (int turn = 0; turn < 2; ++turn) {
    take(&row::plain, as_written, bench::build::usual);
    take(&row::cached, with_cache, bench::build::usual);
    take(&row::unedited, as_written, bench::build::every_call);
    take(&row::changed, type_changed, bench::build::usual);
    take(&row::changed_and_linked, type_changed, bench::build::every_call);
  }
  return rows;
}

/// Of `row.*peer / row.*ours`.
template <class It>
double geometric_mean(It first, It last, double row::*peer, double row::*ours) {
  double log_sum = 0;
  for (It each = first; each != last; ++each) log_sum += std::log((*each).*peer / (*each).*ours);
  return std::exp(log_sum / static_cast<double>(last - first));
}

const bench::group no_edit("no_edit", [] {
  const std::vector<row> rows = measure();
  double worst = HUGE_VAL;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const row& each = rows[i];
    std::vector<bench::contender> contenders{{"Thrust", each.plain},
                                             {"with a cache under cudaMalloc", each.cached},
                                             {"no edit", each.unedited}};
    if (i / powers.size() >= thrust_only_count) {
      contenders.push_back({"only the type changed", each.changed});
      contenders.push_back({"the type changed and the target linked", each.changed_and_linked});
    }
    bench::report_contest(
        all_programs()[i / powers.size()].name + ", 2^" + std::to_string(powers[i % powers.size()]),
        contenders);
    worst = std::min(worst, each.plain / each.unedited);
  }
  const auto middle = rows.begin() + thrust_only_count * powers.size();
  const auto report_mean = [](const char* what, double mean, double target) {
    bench::report_figure(std::string("geometric mean of the ") + what, mean, "x", target);
  };
  report_mean("first two: no edit, over Thrust",
              geometric_mean(rows.begin(), middle, &row::plain, &row::unedited), 1.7);
  report_mean("first two: no edit, over the cache",
              geometric_mean(rows.begin(), middle, &row::cached, &row::unedited), 1.1);
  report_mean("others: no edit, over Thrust",
              geometric_mean(middle, rows.end(), &row::plain, &row::unedited), bench::no_target);
  report_mean("others: the type changed, with the target over without",
              geometric_mean(middle, rows.end(), &row::changed, &row::changed_and_linked), 1);
  bench::report_figure("worst row of all: no edit, over Thrust", worst, "x", 0.97);
});

}  // namespace
}  // namespace no_edit
