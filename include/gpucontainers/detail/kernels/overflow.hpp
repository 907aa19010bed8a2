// How a bounded vector's overflow is kept on the device, and reaches what is computed from it.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime.hpp>

#include <cstddef>
#include <cstring>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// A bounded vector of `capacity` was given `needed` elements. All zeros is none.
struct overflow {
  unsigned long long needed;
  unsigned long long capacity;

  GPUCONTAINERS_HOST_DEVICE explicit operator bool() const noexcept { return needed != 0; }

  /// This one, or if it is none the other.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE overflow or_else(const overflow& other) const noexcept {
    return needed != 0 ? *this : other;
  }

#ifndef __CUDACC_RTC__
  /// `label` is that of the container which was read.
  void throw_if_any(std::string_view label = {}) const {
    if (needed != 0) detail::fail_for_overflow(needed, capacity, label);
  }
#endif
};

/// An `overflow` at any alignment, as behind a scalar's value.
struct overflow_slot {
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE overflow get() const noexcept {
    overflow held{};
    memcpy(&held, bytes, sizeof held);
    return held;
  }

  /// Keeps the largest since the host last looked.
  GPUCONTAINERS_HOST_DEVICE void note(const overflow& found) noexcept {
    if (found && found.needed > get().needed) memcpy(bytes, &found, sizeof found);
  }

  char bytes[sizeof(overflow)];
};

/// What is replaced together with a bounded vector's elements.
struct bounded_contents {
  /// Beyond the capacity after an overflow.
  unsigned long long size;
  /// That of a source which the elements were computed from.
  overflow_slot inherited;

  /// Why elements are missing, if any are.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE overflow loss(std::size_t capacity) const noexcept {
    return size > capacity ? overflow{size, capacity} : inherited.get();
  }
};

/// The part of a `bounded_vector` that lives on the device beside its elements.
struct bounded_state : bounded_contents {
  /// The highest size beyond the capacity since the host last looked, or zero.
  unsigned long long needed;
  /// What it has inherited in that time.
  overflow_slot unread;

  GPUCONTAINERS_HOST_DEVICE void set_size(std::size_t wanted, std::size_t capacity,
                                          const overflow& of_sources) noexcept {
    size = wanted;
    if (wanted > capacity && wanted > needed) needed = wanted;
    inherited = {};
    inherited.note(of_sources);
    unread.note(of_sources);
  }
};

GPUCONTAINERS_DETAIL_END
