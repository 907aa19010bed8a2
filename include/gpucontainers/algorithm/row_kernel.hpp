// A transform over dense rows that moves 16 bytes an access, with exact edges.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/std/tuple>
#include <gpucontainers/algorithm/gather.hpp>
#include <gpucontainers/algorithm/region.hpp>
#include <numeric>
#include <utility>

namespace gpucontainers::detail {

struct alignas(16) [[gnu::may_alias]] wide_word {
  std::uint32_t parts[4];
};

/// The fewest `T`s that fill whole words.
template <class T>
inline constexpr int cells_per_words = static_cast<int>(16 / std::gcd(sizeof(T), std::size_t{16}));

/// A thread's cells of one operand, in registers. Only those in `[low, high)` are in the row.
template <class T, int Count>
class cell_pack {
  static constexpr int words = Count * static_cast<int>(sizeof(T)) / 16;

 public:
  cell_pack() = default;

  GPUCONTAINERS_DETAIL_KERNEL_CODE cell_pack(const char* from, int low, int high) {
    if (is_whole(from, low, high)) {
      for (int i = 0; i < words; ++i) words_[i] = reinterpret_cast<const wide_word*>(from)[i];
      return;
    }
    for (int i = 0; i < Count; ++i) {
      if (low <= i && i < high) set(i, read(from + i * sizeof(T)));
    }
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void store(char* to, int low, int high) const {
    if (is_whole(to, low, high)) {
      for (int i = 0; i < words; ++i) reinterpret_cast<wide_word*>(to)[i] = words_[i];
      return;
    }
    for (int i = 0; i < Count; ++i) {
      if (low <= i && i < high) reinterpret_cast<bytes_of<T>*>(to)[i] = get(i);
    }
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T> get(int index) const {
    bytes_of<T> cell;
    memcpy(&cell, reinterpret_cast<const char*>(words_) + index * sizeof(T), sizeof(T));
    return cell;
  }

  template <class Cell>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void set(int index, const Cell& cell) {
    memcpy(reinterpret_cast<char*>(words_) + index * sizeof(T), &cell, sizeof(T));
  }

 private:
  GPUCONTAINERS_DETAIL_KERNEL_CODE static bytes_of<T> read(const char* from) {
    return *reinterpret_cast<const bytes_of<T>*>(from);
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE static bool is_whole(const char* at, int low, int high) {
    return high - low == Count && reinterpret_cast<std::uintptr_t>(at) % 16 == 0;
  }

  wide_word words_[words] = {};
};

/// One thread for each pack of cells. Packs are cut where the destination is aligned, so the first
/// and the last of a row may be partial.
template <class Op, class Out, class... In>
struct transform_rows {
  static constexpr int pack_cells = std::max({cells_per_words<Out>, cells_per_words<In>...});

  struct rows {
    char* first;
    std::size_t plane_stride;
    std::size_t row_stride;
  };

  /// How many cells before `address` the nearest aligned one is; zero if none is aligned.
  GPUCONTAINERS_HOST_DEVICE static constexpr int cells_past_boundary(std::uintptr_t address) {
    constexpr unsigned period = cells_per_words<Out>;
    constexpr unsigned grain = 16 / period;
    constexpr unsigned odd = sizeof(Out) / grain;
    // The cube of an odd number is its inverse modulo 16.
    return static_cast<int>(static_cast<unsigned>(address) / grain * (odd * odd * odd) % period);
  }

  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void run(std::size_t pack,
                                            std::index_sequence<Index...> /*indices*/) const {
    const std::size_t line = per_row.quotient(pack);
    const std::size_t plane = has_planes ? per_plane.quotient(line) : 0;
    const std::size_t row = line - plane * per_plane.divisor();
    const auto start = [&](const rows& of) {
      return of.first + plane * of.plane_stride + row * of.row_stride;
    };
    char* const to = start(operands[0]);
    const auto col = static_cast<std::ptrdiff_t>(pack - line * per_row.divisor()) * pack_cells -
                     cells_past_boundary(reinterpret_cast<std::uintptr_t>(to));
    const int low = col < 0 ? static_cast<int>(-col) : 0;
    const int high = cols - col < pack_cells ? static_cast<int>(cols - col) : pack_cells;
    apply(to + col * static_cast<std::ptrdiff_t>(sizeof(Out)), low, high,
          cell_pack<In, pack_cells>(
              start(operands[Index + 1]) + col * static_cast<std::ptrdiff_t>(sizeof(In)), low,
              high)...);
  }

  // The loads come before any branch on the edges, so that a warp waits for memory only once.
  GPUCONTAINERS_DETAIL_KERNEL_CODE void apply(char* to, int low, int high,
                                              const cell_pack<In, pack_cells>&... sources) const {
    Op call = op;
    cell_pack<Out, pack_cells> results;
    const auto compute = [&](int i, bytes_of<In>... cells) {
      const Out result = argument_for<Out>(call(reinterpret_cast<In&>(cells)...));
      results.set(i, result);
    };
    if (high - low == pack_cells) {
      for (int i = 0; i < pack_cells; ++i) compute(i, sources.get(i)...);
    } else {
      for (int i = 0; i < pack_cells; ++i) {
        if (low <= i && i < high) compute(i, sources.get(i)...);
      }
    }
    results.store(to, low, high);
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t pack) const {
    run(pack, std::index_sequence_for<In...>{});
  }

  Op op;
  rows operands[sizeof...(In) + 1];
  std::ptrdiff_t cols;
  divider per_row;
  divider per_plane;
  bool has_planes;
};

/// Whether a thread's packs are few enough bytes to stay in registers.
template <class... Cells>
inline constexpr bool fits_row_kernel =
    ((std::is_trivially_copyable_v<Cells> && alignof(Cells) <= 16) && ...) &&
    std::max({cells_per_words<Cells>...}) * std::max({sizeof(Cells)...}) <= 128;

/// Queues `to = op(from...)` over unified regions, the destination first, if their rows are dense.
template <class Out, class... In, class Op>
bool try_transform_rows(const queue& on, const Op& op,
                        const std::array<region, sizeof...(In) + 1>& regions) {
  using body = transform_rows<Op, Out, In...>;
  const box& shape = regions[0].shape;
  body work{op,
            {},
            static_cast<std::ptrdiff_t>(shape.extent[2]),
            {},
            divider(shape.extent[1]),
            shape.extent[0] > 1};
  for (std::size_t i = 0; i < regions.size(); ++i) {
    if (!regions[i].has_dense_rows()) return false;
    work.operands[i] = {regions[i].first, regions[i].shape.stride[0], regions[i].shape.stride[1]};
  }
  const int lead =
      (shape.stride[0] | shape.stride[1]) % 16 == 0
          ? body::cells_past_boundary(reinterpret_cast<std::uintptr_t>(regions[0].first))
          : cells_per_words<Out> - 1;
  work.per_row =
      divider(divide_up(shape.extent[2] + static_cast<std::size_t>(lead), body::pack_cells));
  for_each_index<1>(on, shape.extent[0] * shape.extent[1] * work.per_row.divisor(), work);
  return true;
}

}  // namespace gpucontainers::detail
