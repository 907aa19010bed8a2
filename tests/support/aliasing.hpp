// Editing a vector from a range that reads it.
#pragma once

#include "support/test.hpp"

namespace test {

/// Whether `range_of(v)` gives the same values to `v` itself, with room reserved, as to another.
template <class Vector, class RangeOf>
bool survives_aliasing(const RangeOf& range_of) {
  const ints start{1, 2, 3, 4, 5, 7};
  Vector original = start;
  Vector apart;
  apart.assign_range(range_of(original));
  const ints values = apart;
  const auto gives = [&](std::ptrdiff_t index, bool assigns) {
    Vector v = start;
    v.reserve(100);
    ints expected = assigns ? ints() : start;
    expected.insert(expected.begin() + index, values.begin(), values.end());
    if (assigns) {
      v.assign_range(range_of(v));
    } else {
      v.insert_range(v.begin() + index, range_of(v));
    }
    return v == expected;
  };
  return !values.empty() && gives(0, true) && gives(0, false) && gives(1, false) && gives(6, false);
}

}  // namespace test
