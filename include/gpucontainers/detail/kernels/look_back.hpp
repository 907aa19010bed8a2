// How a tile of a scan learns the total of the tiles before it. Only for nvcc.
//
// The totals form a tree: level 0 has one for each tile, and each next level one for each 32 of the
// level below. A tile adds up its elder siblings on each level. Unlike CUB's look-back, which takes
// whatever is ready, that is the same sum on every run.
#pragma once

#include <gpucontainers/detail/kernels/warp.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

GPUCONTAINERS_DETAIL_BEGIN

GPUCONTAINERS_HOST_DEVICE constexpr std::size_t words_in(std::size_t state_bytes) {
  return divide_up(state_bytes, sizeof(std::uint32_t));
}

/// A total as words, which can lie apart.
template <class State>
struct state_words {
  static constexpr unsigned size = words_in(sizeof(State));

  __device__ static state_words of(const State& total) {
    state_words words{};
    ::memcpy(&words, static_cast<const void*>(&total), sizeof total);
    return words;
  }
  [[nodiscard]] __device__ State get() const {
    State total;
    ::memcpy(static_cast<void*>(&total), at, sizeof total);
    return total;
  }

  std::uint32_t at[size];
};

/// The total of some elements, or of none.
template <class State>
struct partial_total {
  State value;
  bool exists;

  template <class Scan>
  [[nodiscard]] __device__ partial_total after(const State& earlier, const Scan& scan) const {
    return {exists ? scan.combine(earlier, value) : earlier, true};
  }
};

/// The running totals of the first `lanes` lanes. What the others hold is never combined.
template <class State, class Scan>
__device__ State scan_lanes(const Scan& scan, State own, unsigned lanes) {
#pragma unroll(sizeof(State) <= 64 ? 5 : 1)
  for (unsigned step = 1; step < warp::size; step *= 2) {
    const State before = warp::shuffle(own, warp::lane() - step);
    if (warp::lane() >= step && warp::lane() < lanes) own = scan.combine(before, own);
  }
  return own;
}

/// The memory that the tiles of one scan share. It must start as zeros.
struct tile_totals {
  static constexpr unsigned level_bits = 5;

  /// How many words `tiles` take. The first numbers them, and has its cache line to itself.
  GPUCONTAINERS_HOST_DEVICE static constexpr std::size_t words_for(std::size_t tiles,
                                                                   std::size_t state_bytes) {
    std::size_t groups = 0;
    for (; tiles != 0; tiles >>= level_bits) groups += divide_up(tiles, warp::size);
    return (1 + groups * words_in(state_bytes)) * warp::size;
  }

  /// Each holds 32 bits of a total below a mark that it is there, so no fence is needed.
  unsigned long long* words;
  std::size_t tiles;

  /// Tiles are taken in order by blocks that are running, so none waits for one that cannot start.
  [[nodiscard]] __device__ std::size_t take_tile() const { return atomicAdd(words, 1ULL); }

  /// Where the tile, or the group that it is in on a higher level, stands among its siblings.
  __device__ static unsigned rank(std::size_t tile, unsigned level) {
    return static_cast<unsigned>(tile >> (level * level_bits)) % warp::size;
  }

  /// For one thread: the total of the group on `level` that `tile` is the last of.
  template <class State>
  __device__ void publish(std::size_t tile, unsigned level, const State& total) const {
    const auto parts = state_words<State>::of(total);
    volatile unsigned long long* const to = group<State>(tile, level) + rank(tile, level);
    for (std::size_t k = 0; k < state_words<State>::size; ++k)
      to[k * warp::size] = mark | parts.at[k];
  }

  /// For a whole warp: waits for the elder siblings, of which there must be one, and adds them up.
  template <class State, class Scan>
  __device__ State total_before(const Scan& scan, std::size_t tile, unsigned level) const {
    const unsigned elders = rank(tile, level);
    State own{};
    if (warp::lane() < elders) own = await<State>(group<State>(tile, level) + warp::lane());
    return warp::shuffle(detail::scan_lanes(scan, own, elders), elders - 1);
  }

 private:
  static constexpr unsigned long long mark = 1ULL << 32U;

  /// The siblings' first words lie side by side, then their second words, and so on. Every block
  /// polls the same few groups, so each load must touch few sectors.
  template <class State>
  [[nodiscard]] __device__ unsigned long long* group(std::size_t tile, unsigned level) const {
    std::size_t index = tile >> ((level + 1) * level_bits);
    for (unsigned below = 0; below < level; ++below)
      index += divide_up(tiles >> (below * level_bits), warp::size);
    return words + (1 + index * state_words<State>::size) * warp::size;
  }

  template <class State>
  __device__ static State await(const volatile unsigned long long* from) {
    state_words<State> parts;
    const auto try_read = [&] {
      unsigned long long marks = mark;
      for (std::size_t k = 0; k < state_words<State>::size; ++k) {
        const unsigned long long word = from[k * warp::size];
        marks &= word;
        parts.at[k] = static_cast<std::uint32_t>(word);
      }
      return marks != 0;
    };
    while (!try_read()) {
      while (*from == 0) {
      }
    }
    return parts.get();
  }
};

GPUCONTAINERS_DETAIL_END
