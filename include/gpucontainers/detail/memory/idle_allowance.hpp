// How much of a device's memory the pool may keep idle. It needs no GPU.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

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
};

/// What the limit leaves beside the memory in use, or with no limit an eighth of all that other
/// programs could have.
constexpr std::size_t idle_allowance(const pool_facts& pool) noexcept {
  if (pool.limit == no_limit) return (pool.free + pool.idle) / 8;
  return excess_over(pool.limit, excess_over(pool.reserved, pool.idle));
}

GPUCONTAINERS_RUNTIME_END
