// Floating-point values that `<` and `==` do not tell the whole truth about.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

namespace test {

/// Numbers that repeat, zeros of both signs, the extremes, and if asked NaNs of both signs.
template <class T>
std::vector<T> awkward_floats(std::size_t count, unsigned seed, bool has_nans = true) {
  using limits = std::numeric_limits<T>;
  const T special[] = {0, limits::denorm_min(), (limits::max)(), limits::infinity(),
                       limits::quiet_NaN()};
  std::mt19937 engine(seed);
  std::vector<T> result(count);
  for (T& value : result) {
    value =
        engine() % 2 == 0 ? special[engine() % (has_nans ? 5 : 4)] : static_cast<T>(engine() % 50);
    if (engine() % 2 == 0) value = -value;
  }
  return result;
}

/// The device's order: a NaN lies beyond the infinity of its sign.
template <class T>
bool sorts_before(T a, T b) {
  const auto end_of = [](T value) { return !std::isnan(value) ? 0 : std::signbit(value) ? -1 : 1; };
  return end_of(a) != end_of(b) ? end_of(a) < end_of(b) : a < b;
}

template <class T>
bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

}  // namespace test
