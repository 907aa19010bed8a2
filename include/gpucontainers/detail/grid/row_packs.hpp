// Cutting dense rows into packs of cells that are read and written 16 bytes at a time.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/grid/region.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>

GPUCONTAINERS_DETAIL_BEGIN

struct alignas(16) GPUCONTAINERS_DETAIL_MAY_ALIAS wide_word {
  std::uint32_t parts[4];
};

/// The fewest `T`s that fill whole words.
template <class T>
inline constexpr int cells_per_words = static_cast<int>(16 / std::gcd(sizeof(T), std::size_t{16}));

/// A thread's cells of one operand, in registers. Only those in `[low, high)` are in the row.
template <class T, int Count>
class cell_pack {
  static constexpr int cell_bytes = sizeof(T);
  static constexpr int words = Count * cell_bytes / 16;

 public:
  cell_pack() = default;

  GPUCONTAINERS_DETAIL_KERNEL_CODE explicit cell_pack(const wide_word& only) : words_{only} {}

  GPUCONTAINERS_DETAIL_KERNEL_CODE cell_pack(const char* from, int low, int high) {
    for_each_piece(from, low, high, [&](auto piece, int offset) {
      piece = *reinterpret_cast<const decltype(piece)*>(from + offset);
      ::memcpy(reinterpret_cast<char*>(words_) + offset, &piece, sizeof piece);
    });
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void store(char* to, int low, int high) const {
    if (store_with_warp(is_whole(to, low, high) ? to : nullptr)) return;
    for_each_piece(to, low, high, [&](auto piece, int offset) {
      ::memcpy(&piece, reinterpret_cast<const char*>(words_) + offset, sizeof piece);
      *reinterpret_cast<decltype(piece)*>(to + offset) = piece;
    });
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T> get(int index) const {
    bytes_of<T> cell;
    ::memcpy(&cell, reinterpret_cast<const char*>(words_) + std::ptrdiff_t{index} * cell_bytes,
             sizeof(T));
    return cell;
  }

  template <class Cell>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void set(int index, const Cell& cell) {
    ::memcpy(reinterpret_cast<char*>(words_) + std::ptrdiff_t{index} * cell_bytes, &cell,
             sizeof(T));
  }

 private:
  /// Calls `move(piece, offset)` with the widest pieces that the edges and the alignment allow.
  template <class Move>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void for_each_piece(const char* at, int low, int high,
                                                              const Move& move) {
    const auto fits = [&](int offset, int bytes) {
      return reinterpret_cast<std::uintptr_t>(at) % static_cast<unsigned>(bytes) == 0 &&
             low * cell_bytes <= offset && offset + bytes <= high * cell_bytes;
    };
    if (is_whole(at, low, high)) {
      GPUCONTAINERS_DETAIL_UNROLL
      for (int word = 0; word < 16 * words; word += 16) move(wide_word{}, word);
      return;
    }
    GPUCONTAINERS_DETAIL_UNROLL
    for (int word = 0; word < 16 * words; word += 16) {
      if (words > 1 && fits(word, 16)) {
        move(wide_word{}, word);
        continue;
      }
      GPUCONTAINERS_DETAIL_UNROLL
      for (int part = word; part < word + 16; part += 4) {
        if (fits(part, 4)) {
          move(bytes_of<std::uint32_t>{}, part);
        } else if (alignof(T) < 4) {
          GPUCONTAINERS_DETAIL_UNROLL
          for (int byte = part; byte < part + 4; ++byte) {
            if (fits(byte, 1)) move(char{}, byte);
          }
        }
      }
    }
  }

  /// Lanes that each store several words would write half a sector at a time, at half the speed, so
  /// a full warp trades its words until they are consecutive. `to` is null for a partial pack,
  /// which takes part but is not stored.
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool store_with_warp([[maybe_unused]] char* to) const {
#ifdef __CUDA_ARCH__
    if constexpr (words > 1 && words <= 5) {
      __shared__ wide_word traded[threads_per_block / 32][32 * words];
      if (__activemask() != ~0U) return false;
      wide_word* const ours = traded[threadIdx.x / 32];
      const unsigned lane = threadIdx.x % 32;
      for (int i = 0; i < words; ++i) ours[lane * words + i] = words_[i];
      __syncwarp();
      for (unsigned i = lane; i < 32 * words; i += 32) {
        const auto owner = __shfl_sync(~0U, reinterpret_cast<unsigned long long>(to), i / words);
        if (owner != 0) reinterpret_cast<wide_word*>(owner)[i % words] = ours[i];
      }
      return to != nullptr;
    }
#endif
    return false;
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE static bool is_whole(const char* at, int low, int high) {
    return high - low == Count && reinterpret_cast<std::uintptr_t>(at) % 16 == 0;
  }

  wide_word words_[static_cast<unsigned>(words)] = {};
};

/// Where the rows of one operand start.
struct row_starts {
  row_starts() = default;
  explicit row_starts(const region& of) noexcept
      : first(of.first), plane_stride(of.shape.stride[0]), row_stride(of.shape.stride[1]) {}

  char* first = nullptr;
  std::size_t plane_stride = 0;
  std::size_t row_stride = 0;
};

/// One thread's pack. Its cells in `[low, high)` are in the row, so `col` may be negative.
struct pack_place {
  template <class T>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE char* in(const row_starts& rows) const {
    return rows.first + plane * rows.plane_stride + row * rows.row_stride +
           col * static_cast<std::ptrdiff_t>(sizeof(T));
  }

  std::size_t plane;
  std::size_t row;
  std::ptrdiff_t col;
  int low;
  int high;
};

/// Gives each thread a pack of `Count` cells, cut where the destination's `Out`s are aligned. A
/// partial pack costs a warp many times what whole ones do, so short rows are taken 32 at a time,
/// with all their edges in warps of their own.
template <class Out, int Count>
class pack_layout {
 public:
  explicit pack_layout(const region& to) noexcept
      : to_(to),
        cols_(static_cast<std::ptrdiff_t>(to.shape.extent[2])),
        lines_(to.shape.extent[0] * to.shape.extent[1]),
        per_plane_(to.shape.extent[1]) {
    constexpr std::size_t short_row_packs = 128;
    const bool is_regular = (to.shape.stride[0] | to.shape.stride[1]) % 16 == 0;
    const auto lead = static_cast<std::size_t>(is_regular ? cells_past_boundary(to.first)
                                                          : cells_per_words<Out> - 1);
    const std::size_t cols = to.shape.extent[2];
    packs_ = divide_up(cols + lead, Count);
    first_whole_ = lead != 0 ? 1 : 0;
    whole_ = (std::max)((cols + (is_regular ? lead : 0)) / Count, first_whole_) - first_whole_;
    band_shift_ = packs_ <= short_row_packs && lines_ >= 32 ? 5 : 0;
    per_row_ = divider(whole_);
    per_band_ = divider(packs_ << band_shift_);
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t threads() const noexcept {
    return (band_shift_ != 0 ? (lines_ + 31) / 32 * 32 : lines_) * packs_;
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE const row_starts& to() const { return to_; }

  /// False for a thread beyond the last row.
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool locate(std::size_t thread, pack_place& place) const {
    std::size_t line = per_band_.quotient(thread);
    std::size_t pack = thread - line * per_band_.divisor();
    if (band_shift_ != 0) {
      const std::size_t edge = pack - (whole_ << band_shift_);
      const bool is_whole = pack < whole_ << band_shift_;
      const std::size_t in_band = is_whole ? per_row_.quotient(pack) : edge % 32;
      line = line * 32 + in_band;
      pack = first_whole_ + (is_whole ? pack - in_band * whole_ : whole_ + edge / 32);
      if (pack == packs_) pack = 0;
      if (line >= lines_) return false;
    }
    place.plane = lines_ > per_plane_.divisor() ? per_plane_.quotient(line) : 0;
    place.row = line - place.plane * per_plane_.divisor();
    place.col = 0;
    place.col = static_cast<std::ptrdiff_t>(pack) * Count - cells_past_boundary(place.in<Out>(to_));
    place.low = place.col < 0 ? static_cast<int>(-place.col) : 0;
    place.high = cols_ - place.col < Count ? static_cast<int>(cols_ - place.col) : Count;
    if (place.low < place.high) {
      const char* const first = place.in<Out>(to_);
      if (place.col <= 0) fetch_if_shared(first + place.low * std::ptrdiff_t{sizeof(Out)}, 0);
      if (place.col + Count >= cols_)
        fetch_if_shared(first + place.high * std::ptrdiff_t{sizeof(Out)}, 1);
    }
    return true;
  }

 private:
  /// Writing part of a sector that is not in the cache costs the memory a read and a write in turn.
  /// Fetching it first lets the cache merge the two. `back` bytes before `edge` is inside the row.
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void fetch_if_shared([[maybe_unused]] const char* edge,
                                                               [[maybe_unused]] int back) {
#ifdef __CUDA_ARCH__
    if (reinterpret_cast<std::uintptr_t>(edge) % 32 == 0) return;
    asm volatile("prefetch.global.L2 [%0];" ::"l"(edge - back));
#endif
  }

  /// How many cells before `address` the nearest aligned one is, if any is aligned.
  GPUCONTAINERS_HOST_DEVICE static int cells_past_boundary(const char* address) {
    constexpr unsigned period = cells_per_words<Out>;
    constexpr unsigned grain = 16 / period;
    constexpr unsigned odd = sizeof(Out) / grain;
    // The cube of an odd number is its inverse modulo 16.
    const auto low_bits = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address));
    return static_cast<int>(low_bits / grain * (odd * odd * odd) % period);
  }

  row_starts to_;
  std::ptrdiff_t cols_;
  std::size_t lines_;
  divider per_plane_;
  std::size_t packs_;
  std::size_t first_whole_;
  std::size_t whole_;
  unsigned band_shift_;
  divider per_row_;
  divider per_band_;
};

GPUCONTAINERS_DETAIL_END
