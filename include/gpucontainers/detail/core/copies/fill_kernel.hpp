// A kernel that fills memory with a short byte pattern, 16 bytes a store.
#pragma once

#include <gpucontainers/detail/runtime/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// A value repeated until it ends on a 16-byte boundary.
struct fill_pattern {
  static constexpr std::size_t word_bytes = 16;
  static constexpr std::size_t most_words = 32;

  static constexpr std::size_t words_for(std::size_t value_bytes) {
    return std::lcm(value_bytes, word_bytes) / word_bytes;
  }

  alignas(word_bytes) unsigned char bytes[most_words * word_bytes];
  unsigned words;
};

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

/// `body` is aligned and has `head` bytes before it and `tail` after. The grid is a multiple of the
/// pattern's length, so each thread stores one and the same word throughout.
template <class Pattern>
__global__ void __launch_bounds__(threads_per_block)
    fill_kernel(uint4* body, std::size_t words, unsigned head, unsigned tail,
                const GPUCONTAINERS_DETAIL_GRID_CONSTANT Pattern pattern) {
  const unsigned thread = blockIdx.x * threads_per_block + threadIdx.x;
  const uint4 word = reinterpret_cast<const uint4*>(pattern.bytes)[thread % pattern.words];
  for (std::size_t i = thread; i < words; i += std::size_t{gridDim.x} * threads_per_block)
    body[i] = word;

  if (thread < head) {
    reinterpret_cast<unsigned char*>(body)[-1 - static_cast<int>(thread)] =
        pattern.bytes[pattern.words * Pattern::word_bytes - 1 - thread];
  }
  if (thread < tail) {
    reinterpret_cast<unsigned char*>(body + words)[thread] =
        pattern.bytes[words % pattern.words * Pattern::word_bytes + thread];
  }
}

/// Queues the fill, unless the value's pattern is too long for the kernel.
template <class Pattern = fill_pattern>
bool try_fill_by_kernel(const bound_stream& on, void* to, const void* value, std::size_t size,
                        std::size_t count) {
  constexpr std::size_t words_per_thread = 4;
  constexpr std::size_t most_blocks = 1U << 22U;  // Keeps a thread's number within 32 bits.
  const std::size_t period = Pattern::words_for(size);
  if (period > Pattern::most_words || size * count < Pattern::word_bytes) return false;

  const auto address = reinterpret_cast<std::uintptr_t>(to);
  const std::size_t head = detail::round_up(address, Pattern::word_bytes) - address;
  const std::size_t words = (size * count - head) / Pattern::word_bytes;
  const std::size_t tail = (size * count - head) % Pattern::word_bytes;
  Pattern pattern{{}, static_cast<unsigned>(period)};
  for (std::size_t i = 0; i < period * Pattern::word_bytes; ++i) {
    pattern.bytes[i] = static_cast<const unsigned char*>(value)[(head + i) % size];
  }
  const std::size_t blocks = std::clamp<std::size_t>(
      divide_up(words, threads_per_block * words_per_thread), 1, most_blocks);
  detail::launch(on, fill_kernel<Pattern>, round_up(blocks, period),
                 reinterpret_cast<uint4*>(static_cast<char*>(to) + head), words,
                 static_cast<unsigned>(head), static_cast<unsigned>(tail), pattern);
  return true;
}

#else

inline bool try_fill_by_kernel(const bound_stream& /*on*/, void* /*to*/, const void* /*value*/,
                               std::size_t /*size*/, std::size_t /*count*/) {
  return false;
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
