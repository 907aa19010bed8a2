// How much ordinary memory the machine has left.
#pragma once

#include <unistd.h>

#include <cstddef>

namespace gpucontainers::detail {

inline std::size_t free_host_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace gpucontainers::detail
