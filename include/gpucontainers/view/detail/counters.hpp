// Counters and bits that many threads change at once, in a kernel or on the host back end.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#include <cstdint>

namespace gpucontainers::detail {

/// Adds one and returns the old count. The lanes of a warp that want one counter share an atomic.
GPUCONTAINERS_HOST_DEVICE inline unsigned long long take_ticket(
    unsigned long long* total) noexcept {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const unsigned peers =
      __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(total));
  unsigned lower_lanes = 0;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
  const int rank = __popc(peers & lower_lanes);
  const unsigned long long first = rank == 0 ? atomicAdd(total, __popc(peers)) : 0;
  return __shfl_sync(peers, first, __ffs(peers) - 1) + rank;
#elif defined(__CUDA_ARCH__)
  return atomicAdd(total, 1);
#else
  return __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
#endif
}

GPUCONTAINERS_HOST_DEVICE inline void raise_to(unsigned long long* highest,
                                               unsigned long long value) noexcept {
#ifdef __CUDA_ARCH__
  atomicMax(highest, value);
#else
  unsigned long long seen = __atomic_load_n(highest, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(highest, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

enum class bit_change : std::uint8_t { set, reset, flip };

/// Changes the bits of `mask`, and returns the old word.
GPUCONTAINERS_HOST_DEVICE inline std::uint32_t change_bits(std::uint32_t* word, bit_change change,
                                                           std::uint32_t mask) noexcept {
#ifdef __CUDA_ARCH__
  if (change == bit_change::set) return atomicOr(word, mask);
  return change == bit_change::reset ? atomicAnd(word, ~mask) : atomicXor(word, mask);
#else
  if (change == bit_change::set) return __atomic_fetch_or(word, mask, __ATOMIC_RELAXED);
  return change == bit_change::reset ? __atomic_fetch_and(word, ~mask, __ATOMIC_RELAXED)
                                     : __atomic_fetch_xor(word, mask, __ATOMIC_RELAXED);
#endif
}

}  // namespace gpucontainers::detail
