// The program that check_profile.py runs under the profile, in one of several ways.
#include <gpucontainers/gpucontainers.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>

namespace gc = gpucontainers;

namespace {

/// Blocking calls, a loop of single elements, a peak and a second thread.
void ordinary() {
  gc::device_vector<int> positions(1 << 20);
  positions.set_label("positions");
  {
    const gc::label_scope stage("a \"quoted\"\n\\ größe %s");
    const gc::label_scope step("fill");
    const gc::device_vector<char> temporary(1 << 20);
    for (int round = 0; round < 100; ++round) gc::fill(positions, round);
  }
  std::thread([&] {
    const gc::label_scope stage("check");
    for (std::size_t i = 0; i < 60; ++i) {
      if (positions[i] != 99) std::abort();
    }
    static_cast<void>(gc::to_host(positions));
  }).join();
}

long most_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// Enough for the trace to be thinned, each time under a new label. Prints how the process grew in
/// the second half.
void long_run() {
  constexpr std::size_t rounds = gc::detail::threshold::trace_step_bytes / 200;
  long halfway = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    const gc::label_scope query(std::to_string(round));
    const gc::host_vector<char> v(1);
    const gc::detail::named_call call("a call", {}, gc::detail::call_subject::one_element);
    if (round == rounds / 2) halfway = most_kibibytes();
  }
  std::cout << most_kibibytes() - halfway;
}

/// Whether children that start while another thread is being traced all reach their end.
bool forks() {
  const gc::host_vector<char> first(1);
  std::atomic<bool> is_done{false};
  std::thread busy([&] {
    while (!is_done) const gc::detail::named_call call("a call");
  });
  int status = 0;
  for (int round = 0; round < 10 && status == 0; ++round) {
    if (fork() == 0) {
      alarm(20);
      const gc::host_vector<char> v(1);
      // One runs the exit handlers, which must leave the parent's file alone.
      round == 0 ? std::exit(0) : _exit(0);
    }
    wait(&status);
  }
  is_done = true;
  busy.join();
  return status == 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string way = argc > 1 ? argv[1] : "";
  if (way == "long") {
    long_run();
  } else if (way == "fork") {
    return forks() ? 0 : 1;
  } else {
    ordinary();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
