// What the caches of device memory have in common.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace gpucontainers::detail {

/// Whether the environment asks that the driver see every block, at its exact size, and every free.
GPUCONTAINERS_DETAIL_COLD inline bool bypasses_caches() noexcept {
  const char* const value = std::getenv("GPUCONTAINERS_NO_CACHE");
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

/// Eight sizes to each doubling, and none finer than the driver's 512 bytes.
struct size_class {
  static constexpr unsigned count = 8 * 64;

  /// For at least one byte.
  explicit constexpr size_class(std::size_t wanted) noexcept {
    unsigned shift = 9;
    while ((wanted - 1) >> shift >= 16) ++shift;
    const std::size_t steps = ((wanted - 1) >> shift) + 1;
    bytes = (std::max)(steps << shift, wanted);  // The last class would wrap round.
    number = 8 * (shift - 9) + static_cast<unsigned>(steps);
  }

  std::size_t bytes = 0;
  unsigned number = 0;
};

}  // namespace gpucontainers::detail
