// Counters and bits that many threads change at once, in a kernel or on the host back end.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#ifndef __CUDACC_RTC__
#include <atomic>
#endif

GPUCONTAINERS_DETAIL_BEGIN

#ifndef __CUDACC_RTC__
/// C++17 has no `atomic_ref`, and libcu++'s refuses the oldest GPUs that CUDA 12 builds for.
template <class T>
std::atomic<T>& host_atomic(T* number) noexcept {
  static_assert(std::atomic<T>::is_always_lock_free && sizeof(std::atomic<T>) == sizeof(T));
  return *reinterpret_cast<std::atomic<T>*>(number);
}
#endif

/// For a number that other threads may be changing.
template <class T>
GPUCONTAINERS_HOST_DEVICE T load_counter(T* number) noexcept {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile T*>(number);
#else
  return detail::host_atomic(number).load();
#endif
}
template <class T>
GPUCONTAINERS_HOST_DEVICE void store_counter(T* number, T value) noexcept {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(number) = value;
#else
  detail::host_atomic(number).store(value);
#endif
}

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
  return host_atomic(total).fetch_add(1, std::memory_order_relaxed);
#endif
}

GPUCONTAINERS_HOST_DEVICE inline void raise_to(unsigned long long* highest,
                                               unsigned long long value) noexcept {
#ifdef __CUDA_ARCH__
  atomicMax(highest, value);
#else
  std::atomic<unsigned long long>& shared = host_atomic(highest);
  unsigned long long seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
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
  std::atomic<std::uint32_t>& shared = host_atomic(word);
  if (change == bit_change::set) return shared.fetch_or(mask, std::memory_order_relaxed);
  return change == bit_change::reset ? shared.fetch_and(~mask, std::memory_order_relaxed)
                                     : shared.fetch_xor(mask, std::memory_order_relaxed);
#endif
}

GPUCONTAINERS_DETAIL_END
