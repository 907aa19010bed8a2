// What can go wrong in work that nothing waits for, such as an overflow, as a kernel writes it
// down.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

GPUCONTAINERS_RUNTIME_BEGIN

/// Of two faults, the later kind is kept.
enum class fault_kind : std::uint8_t {
  none,
  /// The number is a size.
  unequal_sizes,
  wrong_total,
  overflow,
  /// The number is the place of the first bad one.
  key_over_bound,
  unsorted_key,
  bad_offset,
  bad_length,
  bad_key,
  bad_index,
};

/// All zeros is none. The kind and the number are one word, so that any thread can raise it.
struct fault {
  static constexpr unsigned long long most = ~0ULL >> 8U;

  GPUCONTAINERS_HOST_DEVICE static constexpr fault of_size(fault_kind kind, unsigned long long size,
                                                           std::size_t limit = 0) noexcept {
    return {static_cast<unsigned long long>(kind) << 56U | (size < most ? size : most), limit};
  }
  /// The lowest place gives the highest word.
  GPUCONTAINERS_HOST_DEVICE static constexpr fault at(fault_kind kind, std::size_t place) noexcept {
    return of_size(kind, most - place);
  }
  /// None if `size` fits.
  GPUCONTAINERS_HOST_DEVICE static constexpr fault beyond(unsigned long long size,
                                                          std::size_t limit) noexcept {
    return size > limit ? of_size(fault_kind::overflow, size, limit) : fault{};
  }

  GPUCONTAINERS_HOST_DEVICE constexpr explicit operator bool() const noexcept { return word != 0; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE constexpr fault_kind kind() const noexcept {
    return static_cast<fault_kind>(word >> 56U);
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE constexpr fault or_else(
      const fault& other) const noexcept {
    return word != 0 ? *this : other;
  }

  unsigned long long word;
  /// Only of an overflow.
  unsigned long long capacity;
};

/// Where kernels tell the host of one container's faults. It is in pinned memory, so the host reads
/// it after a wait with no transfer, and it outlives the container.
struct fault_slot {
  fault raised;
  /// The same, if other work may have used the damaged contents. `clear` does not withdraw that.
  fault spread;
  /// Is set behind them. Many slots share one, which is all that a wait reads as a rule.
  unsigned* flag;
};

GPUCONTAINERS_RUNTIME_END
