// A vector that a program makes inside a loop, and that a tuned peer hoists out of it.
#pragma once

#include <thrust/copy.h>

#include <cstddef>
#include <vector>

namespace programs {

/// Gives a new vector each time, as ordinary code does.
template <class Vector, bool IsHoisted>
struct temporary {
  explicit temporary(std::size_t /*most*/) {}

  template <class... Args>
  static Vector make(const Args&... arguments) {
    return Vector(arguments...);
  }

  template <class... Policy>
  static Vector copy_of(const Vector& source, const Policy&... /*policy*/) {
    return source;
  }
};

/// Gives one vector of `most` elements each time, and does not clear it.
template <class Vector>
class temporary<Vector, true> {
 public:
  explicit temporary(std::size_t most) : kept_(most) {}

  Vector& make(std::size_t /*count*/) { return kept_; }

  Vector& make(const std::vector<typename Vector::value_type>& values) { return kept_ = values; }

  template <class Policy>
  Vector& copy_of(const Vector& source, const Policy& policy) {
    thrust::copy(policy, source.begin(), source.end(), kept_.begin());
    return kept_;
  }

 private:
  Vector kept_;
};

}  // namespace programs
