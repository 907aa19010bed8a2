// The input of a family of Thrust's algorithms, and the log of what they gave.
#pragma once

#include "support/thrust_peer.hpp"

namespace test {

struct int_log {
  template <class Range>
  void range(const Range& values) {
    const ints copy = gc::to_host(values);
    entries.insert(entries.end(), copy.begin(), copy.end());
  }
  void value(std::ptrdiff_t result) { entries.push_back(static_cast<int>(result)); }

  ints entries;
};

/// `Family::run(a, b, out, log)` gets two ranges of random ints and an output twice as long. It is
/// also run with `b` under Thrust's iterator beside ours.
template <class Family>
void compare_family() {
  static constexpr std::size_t count = 5000;
  const auto run = [](const auto& start_of, const auto& start_of_b) {
    gc::device_vector<int> a = random_ints(count, 300, 1);
    gc::device_vector<int> b = random_ints(count, 300, 2);
    gc::device_vector<int> out(2 * count);
    int_log log;
    Family::run(gc::iterator_range(start_of(a), count), gc::iterator_range(start_of_b(b), count),
                gc::iterator_range(start_of(out), 2 * count), log);
    CHECK_FALSE(log.entries.empty());
    return log.entries;
  };
  compare_with_thrust([&](const auto& start_of) { return run(start_of, start_of); });
  const auto theirs = [](auto& vector) { return unserved(vector); };
  compare_with_thrust([&](const auto& start_of) { return run(start_of, theirs); });
  CHECK(pool_bytes_in_use() == 0);
}

struct is_odd {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int value) const { return value % 2 != 0; }
};

}  // namespace test
