// What mixed.cu offers, once built with every_thrust_call.hpp and once without.
#pragma once

#include <cstddef>

struct buffer_calls {
  int* (*get)(std::ptrdiff_t count);
  void (*give_back)(int* buffer, std::ptrdiff_t count);
  /// Fills a buffer of its own with ones, scans it, and returns the last total.
  int (*count_by_scan)(std::ptrdiff_t count);
};

extern const buffer_calls with_header;
extern const buffer_calls without_header;
