// Runs the same Thrust code over our vectors and over Thrust's, and compares what comes out.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include "support/test.hpp"

namespace test {

using ours = gc::device_vector<int>;
using theirs = thrust::device_vector<int>;

/// Collects the results of a run.
class transcript {
 public:
  template <class Vector>
  void range(const Vector& vector) {
    const std::size_t offset = entries_.size();
    entries_.resize(offset + vector.size());
    thrust::copy(vector.begin(), vector.end(), entries_.data() + offset);
  }
  void value(std::ptrdiff_t result) { entries_.push_back(static_cast<int>(result)); }
  bool operator==(const transcript& other) const {
    return !entries_.empty() && entries_ == other.entries_;
  }

 private:
  ints entries_;
};

/// `Family::run(a, b, out, log)` gets two inputs and an output twice as long. It runs on our
/// vectors alone, and mixed with Thrust's.
template <class Family>
void compare_with_thrust() {
  const auto run = [](auto a, auto b, auto out) {
    constexpr std::size_t count = 5000;
    a = random_ints(count, 300, 1);
    b = random_ints(count, 300, 2);
    out.resize(2 * count);
    transcript log;
    Family::run(a, b, out, log);
    return log;
  };
  const transcript expected = run(theirs(), theirs(), theirs());
  CHECK((run(ours(), ours(), ours()) == expected));
  CHECK((run(ours(), theirs(), ours()) == expected));
  CHECK(pool_bytes_in_use() == 0);
}

struct is_odd {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int value) const { return value % 2 != 0; }
};

}  // namespace test
