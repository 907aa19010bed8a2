// Which of a thread's small sorts gained nothing by looking at their keys first.
#pragma once

#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_DETAIL_BEGIN

/// The microseconds of a look matter only in a loop, which tends to sort like keys in the same
/// memory. So a sort is known by a hash of where its keys lie; a collision costs only speed.
class survey_history {
 public:
  /// Whether this sort is to make no look. If so, it is counted.
  bool try_skip(const void* keys, std::size_t element_bytes) noexcept {
    unsigned char& left = skips_of(keys, element_bytes);
    if (left == 0) return false;
    --left;
    return true;
  }

  void note_wasted_look(const void* keys, std::size_t element_bytes) noexcept {
    skips_of(keys, element_bytes) = threshold::unsurveyed_sorts;
  }

 private:
  unsigned char& skips_of(const void* keys, std::size_t element_bytes) noexcept {
    const std::uint64_t hash =
        (reinterpret_cast<std::uintptr_t>(keys) + element_bytes) * 0x9e3779b97f4a7c15U;
    return skips_[(hash >> 56U) % sizeof skips_];
  }

  unsigned char skips_[16] = {};
};

GPUCONTAINERS_DETAIL_END
