// Runs the groups named on the command line, or all of them, and prints Markdown tables.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>

#include "harness.hpp"

namespace bench {
namespace {

std::map<std::string, void (*)()>& groups() {
  static std::map<std::string, void (*)()> all;
  return all;
}

std::string time_text(double seconds) {
  const bool in_milliseconds = seconds >= 999.5e-6;
  const bool in_nanoseconds = seconds < 1e-7;
  const double scale = in_milliseconds ? 1e3 : in_nanoseconds ? 1e9 : 1e6;
  char text[32];
  std::snprintf(text, sizeof text, "%.3g %s", seconds * scale,
                in_milliseconds  ? "ms"
                : in_nanoseconds ? "ns"
                                 : "µs");
  return text;
}

void describe_machine() {
  cudaDeviceProp properties{};
  gc::detail::backend::check(cudaGetDeviceProperties(&properties, 0), "cudaGetDeviceProperties");
  std::printf("%s, CUDA %d.%d, CCCL %d.%d.%d\n", properties.name, CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10, THRUST_MAJOR_VERSION, THRUST_MINOR_VERSION,
              THRUST_SUBMINOR_VERSION);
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
  for (const std::string& name : names) {
    std::printf("\n## %s\n\n| Work | Peer | Its time | Ours | Speed | Target |\n", name.c_str());
    std::puts("| --- | --- | --- | --- | --- | --- |");
    groups()[name]();
    gc::device_pool::current().release();
  }
}

}  // namespace

group::group(const char* name, void (*run)()) { groups()[name] = run; }

void verify(bool is_right, const std::string& what) {
  if (!is_right) throw std::runtime_error("wrong result: " + what);
}

void report(const std::string& work, const std::string& peer, double peer_seconds,
            double our_seconds, double target) {
  const double speed = peer_seconds / our_seconds;
  std::printf("| %s | %s | %s | %s | %.*fx | ", work.c_str(), peer.c_str(),
              time_text(peer_seconds).c_str(), time_text(our_seconds).c_str(), speed < 100 ? 2 : 0,
              speed);
  if (target != no_target) std::printf("%.3gx%s ", target, speed < target ? ", **missed**" : "");
  std::puts("|");
  std::fflush(stdout);
}

std::string size_text(std::size_t bytes) {
  if (bytes >= gibibyte) return std::to_string(bytes / gibibyte) + " GiB";
  if (bytes >= mebibyte) return std::to_string(bytes / mebibyte) + " MiB";
  return std::to_string(bytes / kibibyte) + " KiB";
}

double seconds_in_new_process(const std::string& argument) {
  const std::string command =
      "'" + std::filesystem::read_symlink("/proc/self/exe").string() + "' " + argument;
  FILE* const output = popen(command.c_str(), "r");
  double seconds = 0;
  const bool was_read = output != nullptr && std::fscanf(output, "%lf", &seconds) == 1;
  verify(output != nullptr && pclose(output) == 0 && was_read, command);
  return seconds;
}

}  // namespace bench

int main(int argc, char** argv) try {
  if (argc == 2 && bench::time_first_allocation(argv[1])) return 0;
  bench::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
