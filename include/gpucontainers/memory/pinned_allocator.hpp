// Page-locked host memory.
#pragma once

#include <gpucontainers/memory/block_allocator.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// The flags of `cudaHostAlloc`, combined with `|`.
// NOLINTNEXTLINE(performance-enum-size): the runtime's own flags are this wide
enum class pinned_flags : unsigned {
  none = 0,
  portable = 1,        ///< Pinned for every GPU.
  mapped = 2,          ///< Mapped into the device's address space, as 64-bit systems always do.
  write_combined = 4,  ///< Uncached: very slow for the CPU to read, growing a vector included.
};

/// Never throws or waits.
constexpr pinned_flags operator|(pinned_flags a, pinned_flags b) noexcept {
  return static_cast<pinned_flags>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

/// A standard allocator over `block_pool::pinned()`, for our containers and the standard's.
///
///     std::vector<float, pinned_allocator<float>> samples(n);
template <class T, pinned_flags Flags = pinned_flags::portable>
class pinned_allocator
    : public detail::block_allocator<T, memory_space::pinned, static_cast<unsigned>(Flags)> {
 public:
  static constexpr pinned_flags flags = Flags;

  template <class U>
  struct rebind {
    using other = pinned_allocator<U, Flags>;
  };

  /// Never throws or waits.
  pinned_allocator() = default;
  /// Never throws or waits.
  template <class U>
  constexpr pinned_allocator(const pinned_allocator<U, Flags>& /*other*/) noexcept {}
};

namespace detail {

template <class T, pinned_flags Flags>
inline constexpr bool waits_in_deallocate<pinned_allocator<T, Flags>> = true;
template <class T, pinned_flags Flags>
inline constexpr bool hands_out_pool_blocks<pinned_allocator<T, Flags>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
