// The calls to the operating system, on Linux.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
namespace os {

inline std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

inline std::size_t free_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES)) * page_bytes();
}

inline std::size_t total_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

/// The cores that the calling thread, and so any that it starts, may run on.
inline unsigned usable_cores() noexcept {
  cpu_set_t allowed[8];  // Room for 8192, the most that Linux takes.
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed));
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

}  // namespace os
GPUCONTAINERS_DETAIL_END
