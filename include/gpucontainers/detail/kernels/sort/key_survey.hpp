// Looking at integer keys, to find which passes of a radix sort can be left out. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/reduce_kernel.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cuda/std/bit>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// The bits from `begin` up to `end`.
struct bit_range {
  int begin;
  int end;

  static bit_range around(std::uint64_t bits) noexcept {
    return {bits != 0 ? cuda::std::countr_zero(bits) : 0,
            static_cast<int>(cuda::std::bit_width(bits))};
  }
  [[nodiscard]] int width() const noexcept { return end - begin; }
  [[nodiscard]] int passes() const noexcept { return (width() + 7) / 8; }
};

/// The reduction that finds the bits in which keys differ.
template <class Word>
struct varying_bits {
  using result_type = Word;
  using storage_type = partial_storage<result_type>;
  static constexpr std::size_t read_bytes = sizeof(Word);

  const Word* keys;

  [[nodiscard]] __device__ Word read(std::size_t i) const {
    return static_cast<Word>(keys[i] ^ keys[0]);
  }
  __device__ static Word combine(Word a, Word b) { return static_cast<Word>(a | b); }
  __device__ static Word finish(Word all) { return all; }
};

/// Waits for the stream.
template <class Key>
bit_range survey_keys(const queue& on, const Key* keys, std::size_t count) {
  using word = std::make_unsigned_t<Key>;
  return bit_range::around(
      reduce_to_host(on, count, varying_bits<word>{reinterpret_cast<const word*>(keys)}));
}

/// What pairs of 64-bit keys drawn at random say of them all.
struct key_sample {
  /// The low bits that may be left out of the passes are 16, 24, 32 or 40.
  static constexpr int cuts = 4;
  GPUCONTAINERS_HOST_DEVICE static constexpr int cut_at(int k) noexcept { return 16 + 8 * k; }

  std::uint64_t varying;
  /// How many of the pairs are equal above each cut.
  std::uint32_t ties[cuts];

  /// The most low bits in whose absence runs of equal keys stay short, or zero. There is a pair for
  /// each four keys, so the ties are a quarter of the length of the run that the average key is in.
  [[nodiscard]] int safe_cut() const noexcept {
    int cut = 0;
    for (int k = 0; k < cuts && ties[k] <= 3; ++k) cut = cut_at(k);
    return cut;
  }
};

/// The reduction that draws groups of keys, and compares each pair within a group.
template <class Word>
struct sample_keys {
  using result_type = key_sample;
  using storage_type = partial_storage<result_type>;
  static constexpr unsigned group = 16;
  static constexpr std::size_t pairs = group * (group - 1) / 2;
  static constexpr std::size_t read_bytes = group * sizeof(Word);
  static constexpr bool may_be_costly = true;

  const Word* keys;
  std::size_t count;
  std::uint64_t seed;

  [[nodiscard]] __device__ key_sample read(std::size_t i) const {
    Word drawn[group];
#pragma unroll
    for (unsigned k = 0; k < group; ++k) {
      std::uint64_t random = (seed + i * group + k) * 0x9e3779b97f4a7c15U;
      random = (random ^ (random >> 32U)) * 0xd6e8feb86659fd93U;
      random = (random ^ (random >> 32U)) * 0xd6e8feb86659fd93U;
      drawn[k] = keys[__umul64hi(random, count)];
    }
    // A byte for each cut.
    std::uint32_t ties = 0;
    Word varying = 0;
#pragma unroll
    for (unsigned a = 1; a < group; ++a) {
      varying |= drawn[a] ^ drawn[0];
#pragma unroll
      for (unsigned b = 0; b < a; ++b) {
        const int width = 64 - __clzll(static_cast<long long>(drawn[a] ^ drawn[b]));
        ties +=
            __funnelshift_lc(0, 0x01010101U, static_cast<unsigned>((::max)(width - 9, 0)) & ~7U);
      }
    }
    return {varying, {ties & 255U, ties >> 8U & 255U, ties >> 16U & 255U, ties >> 24U}};
  }
  __device__ static key_sample combine(key_sample a, const key_sample& b) {
    a.varying |= b.varying;
    for (int k = 0; k < key_sample::cuts; ++k)
      a.ties[k] = (::min)(a.ties[k] + b.ties[k], 1U << 30U);
    return a;
  }
  __device__ static key_sample finish(const key_sample& all) { return all; }
};

/// Waits for the stream. The draw changes with each call, so that no input is always misjudged; it
/// decides only how the keys are sorted, and never their order.
template <class Key, class Word = std::conditional_t<sizeof(Key) == 8, std::uint64_t, void>>
key_sample draw_sample(const queue& on, const Key* keys, std::size_t count) {
  const auto seed =
      static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  return reduce_to_host(on, divide_up(count / 4, sample_keys<Word>::pairs),
                        sample_keys<Word>{reinterpret_cast<const Word*>(keys), count, seed});
}

GPUCONTAINERS_DETAIL_END
