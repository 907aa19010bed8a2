// What the host remembers of each block that the library hands out or keeps idle.
#pragma once

#include <gpucontainers/detail/runtime/streams/fence.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

enum class block_source : std::uint8_t {
  cached_malloc,  ///< One `cudaMalloc`, which a `block_cache` may keep.
  driver_pool,    ///< Part of a device's `cudaMemPool_t`.
  graph_node,     ///< The same in a capture, where it is the graph's and must not be kept.
  pinned,         ///< One `cudaHostAlloc`.
  managed,        ///< One `cudaMallocManaged`.
  plain_malloc,   ///< An over-aligned block of `device_malloc_allocator`.
  mapped_pages,   ///< A `mapped_range`.
};

/// It is on the host, since reading a header out of device memory would have to wait for a stream.
struct block_record {
  struct links {
    block_record* previous = nullptr;
    block_record* next = nullptr;
  };

  explicit block_record(block_source from) noexcept : source(from) {}

  /// A reset destroys the rest, and issues their addresses again.
  [[nodiscard]] bool is_alive() const noexcept {
    return source == block_source::driver_pool || backend::is_alive(owner);
  }

  /// What the caller was given, and for how many bytes.
  void* address = nullptr;
  std::size_t bytes_in_use = 0;
  /// What the source gave.
  void* start = nullptr;
  std::size_t bytes = 0;
  block_source source;
  /// Those of `cudaHostAlloc`.
  unsigned flags = 0;
  int device = unknown_device;
  backend::context owner{};
  /// While it is idle, work up to here may still use it.
  fence last_use;

  block_record* next_in_table = nullptr;
  links by_age;
  links in_class;
};

inline void check_request(std::size_t bytes, std::size_t alignment) {
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
    throw_error<std::invalid_argument>("alignment %zu is not a power of two", alignment);
  }
  checked_bytes<unsigned char>(bytes);
}

/// The size of a block that holds `bytes` at `alignment` wherever it starts.
constexpr std::size_t padded_bytes(std::size_t bytes, std::size_t alignment) noexcept {
  return alignment <= backend::allocation_alignment
             ? bytes
             : bytes + alignment - backend::allocation_alignment;
}

inline void* first_aligned(void* start, std::size_t alignment) noexcept {
  return static_cast<char*>(start) +
         ((0 - reinterpret_cast<std::uintptr_t>(start)) & (alignment - 1));
}

GPUCONTAINERS_DETAIL_END
