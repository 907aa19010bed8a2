// Runs the everyday calls at four sizes and sums the results up.
#include <cmath>

#include "../harness.hpp"
#include "table.hpp"

namespace everyday {
namespace {

constexpr std::array<unsigned, 4> powers{12, 16, 20, 26};
constexpr std::array<const char*, spelling_count> spelling_names{
    "no policy",
    "thrust::device",
    "par.on",
    "par_nosync.on",
    "gc::par",
    "par(allocator).on",
    "no policy, and no pool for Thrust"};

struct row {
  std::string call;
  spelling how;
  unsigned power;
  double thrust_seconds = HUGE_VAL;
  double our_seconds = HUGE_VAL;

  [[nodiscard]] double speed() const { return thrust_seconds / our_seconds; }
};

/// The two libraries take turns, and each keeps its best turn.
std::vector<row> measure(unsigned power) {
  std::vector<row> rows;
  for (int turn = 0; turn < (power < 26 ? 9 : 2); ++turn) {
    const std::vector<timing> theirs = time_all(library::thrust, power);
    const std::vector<timing> ours = time_all(library::ours, power);
    for (std::size_t i = 0; i < ours.size(); ++i) {
      bench::verify(ours[i].checksum == theirs[i].checksum, ours[i].call);
      if (turn == 0) rows.push_back({ours[i].call, ours[i].how, power});
      rows[i].thrust_seconds = std::min(rows[i].thrust_seconds, theirs[i].seconds);
      rows[i].our_seconds = std::min(rows[i].our_seconds, ours[i].seconds);
    }
  }
  return rows;
}

class results {
 public:
  results() { std::transform(powers.begin(), powers.end(), by_size_.begin(), measure); }

  /// Reports the slowest of the rows that `is_among` picks.
  template <class Among>
  void report_worst(const std::string& title, double target, const Among& is_among) const {
    row worst{{}, no_policy, 0, 1, 0};
    for (const std::vector<row>& rows : by_size_) {
      for (const row& each : rows) {
        if (each.how != unpooled && is_among(each) && each.speed() < worst.speed()) worst = each;
      }
    }
    bench::report(title + ": " + worst.call + ", 2^" + std::to_string(worst.power) + ", " +
                      spelling_names[worst.how],
                  "Thrust with a pool", worst.thrust_seconds, worst.our_seconds, target);
  }

  void report_every_row() const {
    for (std::size_t i = 0; i < by_size_[0].size(); ++i) {
      std::vector<bench::speed> speeds;
      speeds.reserve(powers.size());
      for (const std::vector<row>& rows : by_size_) {
        speeds.push_back({"2^" + std::to_string(rows[i].power), rows[i].speed()});
      }
      bench::report_speeds(by_size_[0][i].call + ", " + spelling_names[by_size_[0][i].how], speeds);
    }
  }

 private:
  std::array<std::vector<row>, powers.size()> by_size_;
};

/// Picks the calls with one of these names, from 2^`least` to 2^`most` elements.
auto among(std::vector<std::string> calls, unsigned least, unsigned most) {
  return [calls = std::move(calls), least, most](const row& each) {
    return least <= each.power && each.power <= most &&
           std::find(calls.begin(), calls.end(), each.call) != calls.end();
  };
}

/// Only a sort that waits can leave passes out.
auto waiting_sorts(std::vector<std::string> calls) {
  return [is_named = among(std::move(calls), 26, 26)](const row& each) {
    return is_named(each) && each.how != nosync_on_stream;
  };
}

/// In the twin of this program, `time_all` has raw pointers in the place of Thrust's vector.
const bench::errand over_pointers("everyday over pointers", [] {
  std::vector<double> speeds;
  for (const unsigned power : powers) {
    for (const row& each : measure(power)) speeds.push_back(1 / each.speed());
  }
  return speeds;
});

const bench::group pointer_calls("everyday_pointers", [] {
  const std::vector<double> found = over_pointers.all_in_new_process(bench::build::every_call);
  std::vector<timing> calls = time_all(library::ours, powers[0]);
  calls.erase(std::unique(calls.begin(), calls.end(), gc::by(&timing::call, std::equal_to<>())),
              calls.end());
  bench::verify(found.size() == calls.size() * powers.size(), "the twin's list of calls");
  bench::report_figure("worst call over pointers, against our iterators",
                       *std::min_element(found.begin(), found.end()), "x", 0.95);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    std::vector<bench::speed> speeds;
    speeds.reserve(powers.size());
    for (std::size_t size = 0; size < powers.size(); ++size)
      speeds.push_back({"2^" + std::to_string(powers[size]), found[size * calls.size() + i]});
    bench::report_speeds(calls[i].call + ", over pointers against our iterators", speeds);
  }
});

const bench::group everyday_calls("everyday", [] {
  const results all;
  all.report_worst("any call", 0.95, [](const row& /*each*/) { return true; });
  all.report_worst("small reductions", 2,
                   among({"reduce", "transform_reduce", "inner_product", "count", "count_if",
                          "min_element", "max_element", "minmax_element"},
                         12, 16));
  all.report_worst(
      "searches that read all", 1,
      among({"find", "find_if", "any_of", "all_of", "none_of", "equal", "mismatch", "is_sorted"},
            26, 26));
  all.report_worst("an early hit", 1, among({"find at the start"}, 12, 26));
  all.report_worst("narrow keys", 1.6,
                   waiting_sorts({"sort of 4 bits", "sort of 16 bits", "sort_by_key of 10 bits"}));
  all.report_worst("narrow keys around zero", 0.95, waiting_sorts({"sort of 16 bits, signed"}));
  all.report_worst("256 MiB up", 3, among({"copy from a std::vector"}, 26, 26));
  all.report_worst("256 MiB down", 2, among({"copy to a std::vector"}, 26, 26));
  all.report_worst("256 MiB down", 1.5, among({"host_vector = v"}, 26, 26));
  all.report_worst("4M tuples", 1, among({"== on n / 16 tuples"}, 26, 26));
  all.report_every_row();
});

}  // namespace
}  // namespace everyday
