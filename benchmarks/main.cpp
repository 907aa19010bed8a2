// Runs the groups named on the command line, or all of them, and prints one JSON object a line.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <stdexcept>
#include <thread>

#include "harness.hpp"

namespace bench {
namespace {

std::map<std::string, void (*)()>& groups() {
  static std::map<std::string, void (*)()> all;
  return all;
}

std::map<std::string, std::function<std::vector<double>()>>& errands() {
  static std::map<std::string, std::function<std::vector<double>()>> all;
  return all;
}

/// One line of output, complete when it is destroyed.
class record {
 public:
  explicit record(const char* kind) { std::cout << R"({"kind": )" << std::quoted(kind); }
  record(const record&) = delete;
  record& operator=(const record&) = delete;
  ~record() { std::cout << "}\n" << std::flush; }

  record& add(const std::string& key, const std::string& text) {
    return put(key, std::quoted(text));
  }
  record& add(const std::string& key, double number) { return put(key, number); }

 private:
  template <class Value>
  record& put(const std::string& key, const Value& value) {
    std::cout << ", " << std::quoted(key) << ": " << value;
    return *this;
  }
};

std::string cuda_version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

void describe_machine() {
  cudaDeviceProp properties{};
  gc::detail::backend::check(cudaGetDeviceProperties(&properties, 0), "cudaGetDeviceProperties");
  int driver = 0;
  gc::detail::backend::check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  record("machine")
      .add("GPU", properties.name)
      .add("CPU cores", std::thread::hardware_concurrency())
      .add("CUDA", cuda_version_text(CUDART_VERSION))
      .add("driver for CUDA", cuda_version_text(driver))
      .add("CCCL", std::to_string(THRUST_MAJOR_VERSION) + '.' +
                       std::to_string(THRUST_MINOR_VERSION) + '.' +
                       std::to_string(THRUST_SUBMINOR_VERSION))
      .add("host compiler", HOST_COMPILER);
}

void run(std::vector<std::string> names) {
  std::string known;
  const bool runs_all = names.empty();
  for (const auto& entry : groups()) {
    known += ' ' + entry.first;
    if (runs_all) names.push_back(entry.first);
  }
  for (const std::string& name : names) {
    if (groups().count(name) == 0) {
      throw std::invalid_argument(("there is no group '" + name).append("'; there are:" + known));
    }
  }
  describe_machine();
  double position = 0;
  for (const std::string& name : names) {
    record("group")
        .add("name", name)
        .add("position", ++position)
        .add("count", static_cast<double>(names.size()));
    groups()[name]();
    gc::device_pool::current().release();
  }
}

}  // namespace

group::group(const char* name, void (*run)()) { groups()[name] = run; }

errand::errand(const std::string& name, double (*run)()) : name_(name) {
  errands()[name] = [run] { return std::vector<double>{run()}; };
}

errand::errand(const std::string& name, std::vector<double> (*run)()) : name_(name) {
  errands()[name] = run;
}

std::vector<double> errand::all_in_new_process(build which) const {
  const std::string command = "'" + std::filesystem::read_symlink("/proc/self/exe").string() +
                              (which == build::every_call ? "_every_call" : "") + "' --errand '" +
                              name_ + "'";
  // NOLINTNEXTLINE(bugprone-command-processor): it starts this very program, or its twin
  FILE* const output = popen(command.c_str(), "r");
  verify(output != nullptr, command);
  std::vector<double> results;
  for (double next = 0; std::fread(&next, sizeof next, 1, output) == 1;) results.push_back(next);
  verify(pclose(output) == 0, command);
  return results;
}

void verify(bool is_right, const std::string& what) {
  if (!is_right) throw std::runtime_error("wrong result: " + what);
}

void report(const std::string& work, const std::string& peer, double peer_seconds,
            double our_seconds, double target) {
  record("duel")
      .add("work", work)
      .add("peer", peer)
      .add("peer_seconds", peer_seconds)
      .add("our_seconds", our_seconds)
      .add("target", target);
}

void report_contest(const std::string& work, const std::vector<contender>& contenders) {
  record line("contest");
  line.add("work", work);
  for (const auto& [name, seconds] : contenders) line.add(name, seconds);
}

void report_speeds(const std::string& work, const std::vector<speed>& speeds) {
  record line("speeds");
  line.add("work", work);
  for (const auto& [heading, ratio] : speeds) line.add(heading, ratio);
}

void report_figure(const std::string& what, double value, const std::string& unit, double target) {
  record("figure").add("work", what).add("value", value).add("unit", unit).add("target", target);
}

std::string size_text(std::size_t bytes) {
  if (bytes >= gibibyte) return std::to_string(bytes / gibibyte) + " GiB";
  if (bytes >= mebibyte) return std::to_string(bytes / mebibyte) + " MiB";
  if (bytes >= kibibyte) return std::to_string(bytes / kibibyte) + " KiB";
  return std::to_string(bytes) + " B";
}

}  // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() == 2 && arguments[0] == "--errand") {
    const std::vector<double> results = bench::errands().at(arguments[1])();
    return std::fwrite(results.data(), sizeof(double), results.size(), stdout) == results.size()
               ? 0
               : 1;
  }
  bench::run(arguments);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
