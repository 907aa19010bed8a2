// How much of a device's memory the pool may keep idle. It needs no GPU.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

inline constexpr std::size_t no_limit = SIZE_MAX;

/// `a - b`, but no less than zero.
constexpr std::size_t excess_over(std::size_t a, std::size_t b) noexcept {
  return a > b ? a - b : 0;
}

/// In bytes.
struct pool_facts {
  std::size_t limit = no_limit;
  /// All that the pool holds, and the idle part of that.
  std::size_t reserved = 0;
  std::size_t idle = 0;
  /// What the device has free.
  std::size_t free = 0;
  /// The most that it may hold, where `limit` only bounds what it keeps.
  std::size_t memory_limit = no_limit;
};

/// What the limit leaves beside the memory in use, or with no limit an eighth of all that other
/// programs could have. The memory limit only ever lowers it.
constexpr std::size_t idle_allowance(const pool_facts& pool) noexcept {
  const std::size_t used = excess_over(pool.reserved, pool.idle);
  return (std::min)(
      pool.limit == no_limit ? (pool.free + pool.idle) / 8 : excess_over(pool.limit, used),
      excess_over(pool.memory_limit, used));
}

GPUCONTAINERS_RUNTIME_END
