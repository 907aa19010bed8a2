// Host back end: address ranges and the pages behind them.
#pragma once

#include <gpucontainers/detail/runtime/system_memory.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

inline std::size_t page_bytes(int /*device*/) { return os::page_bytes(); }

inline char* try_reserve_addresses(std::size_t bytes) {
  return static_cast<char*>(os::try_reserve(bytes));
}

inline void free_addresses(char* first, std::size_t bytes) { os::release(first, bytes); }

inline void unmap_pages(char* first, std::size_t bytes) { os::decommit(first, bytes); }

inline bool try_map_pages(char* /*first*/, std::size_t /*bytes*/, int /*device*/) { return true; }

inline bool try_grant_pages(char* first, std::size_t bytes, int /*device*/) {
  return os::try_commit(first, bytes);
}

}  // namespace backend
GPUCONTAINERS_DETAIL_END
