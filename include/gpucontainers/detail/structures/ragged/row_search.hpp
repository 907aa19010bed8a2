// Searching sorted offsets or row numbers in a kernel.
#pragma once

#include <gpucontainers/detail/kernels/warp.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// How many of `count` numbers, which rise and are not negative, are below `limit`.
template <class Numbers>
GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t count_below(Numbers numbers, std::size_t count,
                                                         std::size_t limit) {
  return detail::count_preceding(
      numbers, count, [limit](auto each) { return static_cast<std::size_t>(each) < limit; });
}

GPUCONTAINERS_DETAIL_END
