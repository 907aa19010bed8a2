// Looking at integer keys, to find which passes of a radix sort can be left out. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/reduce_kernel.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cuda/std/bit>
#include <optional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// The bits from `begin` up to `end`.
struct bit_range {
  int begin;
  int end;

  static bit_range around(std::uint64_t bits) noexcept {
    return {bits != 0 ? cuda::std::countr_zero(bits) : 0, 64 - cuda::std::countl_zero(bits)};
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
bit_range survey_keys(const bound_stream& on, const Key* keys, std::size_t count) {
  using word = std::make_unsigned_t<Key>;
  return bit_range::around(
      detail::reduce_to_host(on, count, varying_bits<word>{reinterpret_cast<const word*>(keys)}));
}

/// What pairs of 64-bit keys drawn at random say of them all.
struct key_sample {
  std::uint64_t varying;
  /// How many of the pairs have the same top 24 bits, and the same top 32.
  std::uint32_t short_ties;
  std::uint32_t long_ties;

  /// The fewest top bits that leave only short runs of equal keys, or zero. There is a pair for
  /// each four keys, so the ties are a quarter of the length of the run that the average key is in.
  [[nodiscard]] int telling_bits() const noexcept {
    constexpr unsigned few = 3;
    return short_ties <= few ? 24 : long_ties <= few ? 32 : 0;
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
  /// How many bits lie below the top 32.
  int low_bits;
  std::uint64_t seed;

  [[nodiscard]] __device__ key_sample read(std::size_t i) const {
    key_sample found{};
    std::uint32_t tops[group];
#pragma unroll
    for (unsigned k = 0; k < group; ++k) {
      std::uint64_t random = (seed + i * group + k) * 0x9e3779b97f4a7c15U;
      random = (random ^ (random >> 32U)) * 0xd6e8feb86659fd93U;
      random = (random ^ (random >> 32U)) * 0xd6e8feb86659fd93U;
      const Word key = keys[__umul64hi(random, count)];
      found.varying |= key ^ keys[0];
      tops[k] = static_cast<std::uint32_t>(key >> low_bits);
    }
#pragma unroll
    for (unsigned a = 1; a < group; ++a) {
#pragma unroll
      for (unsigned b = 0; b < a; ++b) {
        found.short_ties += (tops[a] ^ tops[b]) < 256 ? 1 : 0;
        found.long_ties += tops[a] == tops[b] ? 1 : 0;
      }
    }
    return found;
  }
  __device__ static key_sample combine(const key_sample& a, const key_sample& b) {
    constexpr std::uint32_t most = 1U << 30U;
    return {a.varying | b.varying, (::min)(a.short_ties + b.short_ties, most),
            (::min)(a.long_ties + b.long_ties, most)};
  }
  __device__ static key_sample finish(const key_sample& all) { return all; }
};

/// Of keys whose top is bit `end`. Waits for the stream. The draw changes with each call, so that
/// no input is always misjudged; it decides only how the keys are sorted, and never their order.
template <class Key, class Word = std::conditional_t<sizeof(Key) == 8, std::uint64_t, void>>
key_sample draw_sample(const bound_stream& on, const Key* keys, std::size_t count, int end) {
  const auto seed =
      static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  return detail::reduce_to_host(
      on, detail::divide_up(count, 4 * sample_keys<Word>::pairs),
      sample_keys<Word>{reinterpret_cast<const Word*>(keys), count, end - 32, seed});
}

template <class Key>
inline constexpr bool is_long_integer = std::is_integral_v<Key> && sizeof(Key) == 8;

/// The bits that a radix sort makes passes over. If `leaves_runs`, lower ones vary too.
struct radix_plan {
  bit_range bits;
  bool leaves_runs = false;
};

/// May wait for the stream.
template <class Key>
radix_plan look_at_keys(const bound_stream& on, const Key* keys, std::size_t count,
                        [[maybe_unused]] std::optional<bit_range> known) {
  constexpr bit_range all{0, 8 * sizeof(Key)};
  if constexpr (is_long_integer<Key>) {
    std::optional<key_sample> sample;
    if (!known) {
      sample = detail::draw_sample(on, keys, count, all.end);
      const bool needs_all = bit_range::around(sample->varying).passes() == all.passes();
      known = needs_all ? all : detail::survey_keys(on, keys, count);
    }
    // Finishing the runs costs about one pass.
    if (known->passes() < 5) return {*known};
    if (!sample || known->end != all.end) sample = detail::draw_sample(on, keys, count, known->end);
    const bit_range top{known->end - sample->telling_bits(), known->end};
    return top.width() != 0 && top.passes() + 2 <= known->passes() ? radix_plan{top, true}
                                                                   : radix_plan{*known};
  } else {
    // The first few keys usually show if there is nothing to leave out.
    const bool needs_all =
        detail::survey_keys(on, keys, threshold::first_surveyed_keys).passes() == all.passes();
    return {needs_all ? all : detail::survey_keys(on, keys, count)};
  }
}

/// For a call that may wait. `known` are the bits that may vary, if the caller has looked.
template <class Key>
radix_plan plan_radix_sort(const bound_stream& on, const Key* keys, std::size_t count,
                           std::size_t element_bytes, std::optional<bit_range> known) {
  const radix_plan blind{known.value_or(bit_range{0, 8 * sizeof(Key)})};
  if constexpr (std::is_integral_v<Key> && sizeof(Key) > 1) {
    const bool is_large = count * element_bytes * sizeof(Key) > threshold::surveyed_sort_bytes;
    // A look costs a wait, which in a small sort only 64-bit keys are likely to earn back.
    if (known ? known->width() <= 32 : !is_large && sizeof(Key) < 8) return blind;
    return detail::look_at_keys(on, keys, count, known);
  } else {
    return blind;
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
