// Host back end: address ranges and the pages behind them.
#pragma once

#include <gpucontainers/detail/runtime/os.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY std::size_t page_bytes(int /*device*/) { return os::page_bytes(); }

GPUCONTAINERS_DETAIL_BODY char* try_reserve_addresses(std::size_t bytes) {
  return static_cast<char*>(os::try_reserve(bytes));
}

GPUCONTAINERS_DETAIL_BODY void free_addresses(char* first, std::size_t bytes) {
  os::release(first, bytes);
}

GPUCONTAINERS_DETAIL_BODY void unmap_pages(char* first, std::size_t bytes) {
  os::decommit(first, bytes);
}

GPUCONTAINERS_DETAIL_BODY bool try_map_pages(char* /*first*/, std::size_t /*bytes*/,
                                             int /*device*/) {
  return true;
}

GPUCONTAINERS_DETAIL_BODY bool try_grant_pages(char* first, std::size_t bytes, int /*device*/) {
  return os::try_commit(first, bytes);
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
