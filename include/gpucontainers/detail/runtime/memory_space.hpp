// The kinds of memory that a container can live in.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

namespace gpucontainers {

/// Where an allocator's memory is, which decides who may touch it and how it is copied.
enum class memory_space : std::uint8_t {
  device,    ///< GPU memory. The host reaches an element through a proxy.
  pinned,    ///< Page-locked host memory, which copies can use in stream order.
  managed,   ///< Memory that migrates to whichever side touches it.
  pageable,  ///< Ordinary host memory.
};

namespace detail_runtime {

GPUCONTAINERS_HOST_DEVICE constexpr const char* space_name(memory_space space) noexcept {
  constexpr const char* names[] = {"device", "pinned", "managed", "pageable"};
  return names[static_cast<int>(space)];
}

}  // namespace detail_runtime
}  // namespace gpucontainers
