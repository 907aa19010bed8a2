// Searching sorted offsets or row numbers in a kernel.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// How many of `count` numbers, which rise and are not negative, are below `limit`.
template <class Number>
GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t count_below(const Number* numbers, std::size_t count,
                                                         std::size_t limit) {
  std::size_t low = 0;
  for (std::size_t high = count; low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (static_cast<std::size_t>(numbers[middle]) < limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

GPUCONTAINERS_DETAIL_END
