// The members of a `bit_vector` that run on the device.
#pragma once

#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>
#include <gpucontainers/detail/structures/bits/bit_view.hpp>
#include <gpucontainers/detail/structures/results/bounded_output.hpp>

#include <cstddef>
#include <cstdint>
#include <cuda/std/bit>

GPUCONTAINERS_DETAIL_BEGIN

/// As many words as one load brings.
struct alignas(16) GPUCONTAINERS_DETAIL_MAY_ALIAS word_group {
  static constexpr std::size_t count = 4;

  std::uint32_t words[count];
};

/// Groups of words, with zeros past the last.
struct word_groups {
  const std::uint32_t* words;
  std::size_t word_count;

  [[nodiscard]] std::size_t size() const noexcept {
    return divide_up(word_count, word_group::count);
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE word_group operator[](std::size_t index) const {
    const std::size_t first = index * word_group::count;
    if (first + word_group::count <= word_count) {
      return reinterpret_cast<const word_group*>(words)[index];
    }
    word_group group{};
    GPUCONTAINERS_DETAIL_UNROLL
    for (std::size_t k = 0; k + 1 < word_group::count; ++k) {
      if (first + k < word_count) group.words[k] = words[first + k];
    }
    return group;
  }
};

/// The number of set bits in each group.
struct ones_in_group {
  static constexpr std::size_t read_bytes = sizeof(word_group);

  word_groups groups;

  GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t operator()(std::size_t index) const {
    const word_group group = groups[index];
    int ones = 0;
    for (const std::uint32_t word : group.words) ones += cuda::std::popcount(word);
    return static_cast<std::size_t>(ones);
  }
};

/// The index of the first set bit in each group, or `none`.
struct first_one_in_group {
  static constexpr std::size_t read_bytes = sizeof(word_group);

  word_groups groups;
  std::size_t none;

  GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t operator()(std::size_t index) const {
    const word_group group = groups[index];
    std::size_t found = none;
    GPUCONTAINERS_DETAIL_UNROLL
    for (std::size_t k = word_group::count; k-- > 0;) {
      if (group.words[k] == 0) continue;
      found = (index * word_group::count + k) * bits_per_word +
              static_cast<std::size_t>(cuda::std::countr_zero(group.words[k]));
    }
    return found;
  }
};

/// The scan that lists the set bits: see scan.hpp.
template <class Index>
struct set_bits_scan {
  using state = std::size_t;
  using storage_type = state;

  const std::uint32_t* words;
  bounded_output<bounded_view<Index>> to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i) const {
    return static_cast<state>(cuda::std::popcount(words[i]));
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static state combine(state a, state b) { return a + b; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void write(std::size_t i, state place, state /*so_far*/) const {
    for (std::uint32_t left = words[i]; left != 0; left &= left - 1) {
      to.put(place++, i * bits_per_word + static_cast<std::size_t>(cuda::std::countr_zero(left)));
    }
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(state all, std::size_t /*count*/) const {
    to.set_size(all);
  }
};

/// Packs `test(i)` for each `i` below `count`. On a GPU a warp makes each word, so that its reads
/// lie side by side.
template <class Test>
struct pack_tests {
  static constexpr std::size_t threads_per_word = backend::device_is_host ? 1 : bits_per_word;

  std::uint32_t* words;
  std::size_t count;
  Test test;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t thread) const {
#ifdef __CUDA_ARCH__
    const std::uint32_t word = __ballot_sync(~0U, thread < count && test(thread));
    if (thread % bits_per_word == 0) words[thread / bits_per_word] = word;
#else
    std::uint32_t word = 0;
    for (std::size_t k = 0, i = thread * bits_per_word; k < bits_per_word && i < count; ++k, ++i) {
      word |= std::uint32_t{test(i)} << k;
    }
    words[thread] = word;
#endif
  }
};

struct is_true {
  template <class T>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(const T& value) const {
    return static_cast<bool>(value);
  }
};

GPUCONTAINERS_DETAIL_END
