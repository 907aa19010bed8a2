// What labels, the profile and the memory report cost.
#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>

#include "harness.hpp"
#include "programs/outcome.hpp"

namespace {

void compare_with_label(const std::string& what, int calls, void (*work)(gc::device_vector<int>&)) {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 256);
  const auto batch = [&] {
    for (int call = 0; call < calls; ++call) work(v);
  };
  const auto [plain, labelled] = bench::race({41, 1}, batch, [&] {
    const gc::label_scope scope("a stage");
    batch();
  });
  bench::report(what + ", in a label scope", "no label", plain / calls, labelled / calls, 0.87);
}

void create_and_free(gc::device_vector<int>& beside) {
  const gc::device_vector<char> v(beside.stream(), 8192, gc::no_init);
}

const bench::errand small_programs("small programs", [] {
  std::vector<double> seconds;
  for (const programs::entry* each : programs::entry::all()) {
    seconds.push_back(bench::race({15, 1}, [&] { each->once(programs::type_changed, 14); })[0]);
  }
  return seconds;
});

/// The process's highest memory in MiB, after one million and after ten million calls.
const bench::errand many_calls("many calls", [] {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 1);
  std::vector<double> mebibytes;
  for (int call = 1; call <= 10'000'000; ++call) {
    create_and_free(v);
    if (call != 1'000'000 && call != 10'000'000) continue;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    mebibytes.push_back(static_cast<double>(usage.ru_maxrss) / 1024);
  }
  return mebibytes;
});

std::vector<double> under_profile(const bench::errand& errand) {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / "gpucontainers-profile.json";
  setenv("GPUCONTAINERS_PROFILE", file.c_str(), 1);
  std::vector<double> found = errand.all_in_new_process(bench::build::usual);
  unsetenv("GPUCONTAINERS_PROFILE");
  std::filesystem::remove(file);
  return found;
}

/// The two take turns, and each keeps its best.
void compare_with_profile() {
  const auto& all = programs::entry::all();
  std::vector<double> off(all.size(), 1e9);
  std::vector<double> on = off;
  const auto keep_best = [](std::vector<double>& best, const std::vector<double>& found) {
    for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], found.at(i));
  };
  for (int turn = 0; turn < 3; ++turn) {
    keep_best(off, small_programs.all_in_new_process(bench::build::usual));
    keep_best(on, under_profile(small_programs));
  }
  for (std::size_t i = 0; i < all.size(); ++i)
    bench::report(all[i]->name + std::string(", 2^14, with the profile on"), "with it off", off[i],
                  on[i], 0.87);
}

void time_report(std::size_t blocks, bool has_label_each) {
  const gc::stream stream;
  std::vector<gc::device_vector<char>> vectors;
  vectors.reserve(blocks);
  for (std::size_t i = 0; i < blocks; ++i)
    vectors.emplace_back(stream, 1 + i % 200, gc::no_init)
        .set_label(std::to_string(has_label_each ? i : i % 100));
  const auto [seconds] =
      bench::race({3, 1}, [] { bench::verify(!gc::report_memory().rows.empty(), "the report"); });
  bench::report_figure("report_memory over " + std::to_string(blocks) + " blocks, with " +
                           (has_label_each ? "a label each" : "100 labels"),
                       1000 * seconds, "ms", bench::no_target);
}

const bench::group diagnostics("diagnostics", [] {
  compare_with_label("create and free on a stream", 5000, create_and_free);
  compare_with_label("a small fill", 200, [](gc::device_vector<int>& v) { gc::fill(v, 1); });
  compare_with_profile();
  const std::vector<double> memory = under_profile(many_calls);
  bench::report_figure("growth from one to ten million calls, with the profile on",
                       memory.at(1) - memory[0], "MiB", bench::no_target);
  time_report(1'000'000, false);
  time_report(100'000, true);
  time_report(1'000'000, true);
});

}  // namespace
