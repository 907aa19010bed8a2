// Host back end: address ranges and the pages behind them.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

namespace gpucontainers::detail::backend {

inline std::size_t page_bytes(int /*device*/) {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

inline char* try_reserve_addresses(std::size_t bytes) {
  void* const first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return first == MAP_FAILED ? nullptr : static_cast<char*>(first);
}

inline void free_addresses(char* first, std::size_t bytes) { munmap(first, bytes); }

inline void unmap_pages(char* first, std::size_t bytes) {
  madvise(first, bytes, MADV_DONTNEED);
  mprotect(first, bytes, PROT_NONE);
}

inline bool try_map_pages(char* /*first*/, std::size_t /*bytes*/, int /*device*/) { return true; }

inline bool try_grant_pages(char* first, std::size_t bytes, int /*device*/) {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0;
}

}  // namespace gpucontainers::detail::backend
