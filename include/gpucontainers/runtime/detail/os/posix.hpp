// The calls to the operating system, on Linux.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

namespace gpucontainers::detail::os {

inline std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

inline std::size_t free_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES)) * page_bytes();
}

inline std::size_t total_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

inline void* try_reserve(std::size_t bytes) noexcept {
  void* const first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return first == MAP_FAILED ? nullptr : first;  // NOLINT(performance-no-int-to-ptr)
}

inline void release(void* first, std::size_t bytes) noexcept { munmap(first, bytes); }

inline bool try_commit(void* first, std::size_t bytes) noexcept {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0;
}

inline void decommit(void* first, std::size_t bytes) noexcept {
  madvise(first, bytes, MADV_DONTNEED);
  mprotect(first, bytes, PROT_NONE);
}

}  // namespace gpucontainers::detail::os
