// Reducing rows of any lengths, with the same work for every warp.
//
// Think of the rows as one line of items: each row's values, and then a mark for its end. That line
// is cut into equal tiles, one for each warp, so neither a huge row nor a million empty ones can
// hold one up. A first launch finishes the rows that lie within a tile, and a second those that
// cross tiles. The order of the steps depends on the offsets alone.
#pragma once

#include <gpucontainers/algorithm/detail/fold.hpp>
#include <gpucontainers/algorithm/detail/warp.hpp>
#include <gpucontainers/memory/detail/scratch.hpp>
#include <gpucontainers/runtime/detail/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cuda/std/bit>

namespace gpucontainers::detail {

/// Gives each lane the total of its own `[first, last)`, or any value if that is empty. The whole
/// warp takes the long ranges in turn.
template <class Warp, class Cell, class T, class Op>
GPUCONTAINERS_DETAIL_KERNEL_CODE T total_of_each_range(const Cell* cells, std::size_t first,
                                                       std::size_t last, const in_type<T, Op>& op) {
  static_assert(threshold::thread_row_values >= Warp::size, "every lane must get a value");
  constexpr unsigned in_flight = reads_in_flight<sizeof(Cell)>;
  const auto read = [&](std::size_t i) { return static_cast<T>(cells[i]); };
  const bool is_long = last - first > threshold::thread_row_values;
  T total = reduce_in_thread<in_flight, T>(first, 1, is_long ? first : last, read, op);
  for (unsigned waiting = Warp::ballot(is_long); waiting != 0; waiting &= waiting - 1) {
    const auto owner = static_cast<unsigned>(cuda::std::countr_zero(waiting));
    T part = reduce_in_thread<in_flight, T>(Warp::shuffle(first, owner) + Warp::lane(), Warp::size,
                                            Warp::shuffle(last, owner), read, op);
    for (unsigned distance = Warp::size / 2; distance != 0; distance /= 2) {
      part = op(part, Warp::shuffle(part, Warp::lane() ^ distance));
    }
    if (Warp::lane() == owner) total = part;
  }
  return total;
}

/// A row that starts in an earlier tile and ends in this one.
template <class T>
struct crossing_row {
  std::size_t row;
  /// The tile that it starts in, which is this one if there is no such row.
  std::size_t first_tile;
  /// Of `init` and the values in this tile.
  T total;
};

template <class Warp, class Cell, class Offset, class To, class T, class Op>
struct ragged_reduction {
  const Cell* values;
  const Offset* offsets;
  std::size_t rows;
  std::size_t tile_items;
  std::size_t tiles;
  /// For each tile, the total of the row that goes on behind it.
  T* carries;
  crossing_row<T>* crossings;
  To to;
  T init;
  in_type<T, Op> op;

  /// The first launch, with a warp for each tile.
  GPUCONTAINERS_DETAIL_KERNEL_CODE void reduce_tile(std::size_t tile) const {
    const std::size_t begin = tile * tile_items;
    const std::size_t end = begin + tile_items;
    const std::size_t first_row = row_of_item(begin);
    for (std::size_t row = first_row + Warp::lane();; row += Warp::size) {
      const std::size_t start = row < rows ? start_of(row) : end;
      const bool is_here = start < end;
      const std::size_t mark = is_here ? start_of(row + 1) - 1 : end;
      // Item `i` of a row is value `i - row`.
      const std::size_t first = is_here ? (start < begin ? begin : start) - row : 0;
      const std::size_t last = is_here ? (mark < end ? mark : end) - row : 0;
      const T total = total_of_each_range<Warp>(values, first, last, op);
      const bool ends_here = mark < end;
      const T with_init = first == last ? init : op(init, total);
      if (is_here && !ends_here) carries[tile] = total;
      if (ends_here && start >= begin) put(row, with_init);
      if (row == first_row) {
        crossings[tile] = {row, ends_here ? start / tile_items : tile, with_init};
      }
      if (Warp::ballot(mark + 1 >= end) != 0) return;
    }
  }

  /// The second launch, with a lane for each tile and whole warps.
  GPUCONTAINERS_DETAIL_KERNEL_CODE void join_tiles(std::size_t tile) const {
    const std::size_t first_tile = tile < tiles ? crossings[tile].first_tile : tile;
    const T earlier = total_of_each_range<Warp>(carries, first_tile, tile, op);
    if (first_tile != tile) put(crossings[tile].row, op(crossings[tile].total, earlier));
  }

 private:
  /// The place of a row's first item.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t start_of(std::size_t row) const {
    return static_cast<std::size_t>(offsets[row]) + row;
  }

  /// A search in which each lane tries another row.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t row_of_item(std::size_t item) const {
    std::size_t low = 0;
    for (std::size_t high = rows - 1; low < high;) {
      const auto probe = [from = low, span = high - low](unsigned lane) {
        return from + span * (lane + 1) / (Warp::size + 1);
      };
      const bool ends_before = start_of(probe(Warp::lane()) + 1) <= item;
      const auto before = static_cast<unsigned>(cuda::std::popcount(Warp::ballot(ends_before)));
      if (before != 0) low = probe(before - 1) + 1;
      if (before != Warp::size) high = probe(before);
    }
    return low;
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(std::size_t row, const T& total) const {
    *(to + static_cast<difference_of<To>>(row)) = total;
  }
};

template <class Reduction, bool IsJoining>
struct ragged_launch {
  Reduction reduction;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t thread) const {
    if constexpr (IsJoining) {
      reduction.join_tiles(thread);
    } else {
      reduction.reduce_tile(thread / warp::size);
    }
  }
};

/// Queues `to[row] = op(init, its values...)`, for at least one row. `to` lies apart from them.
template <class Cell, class Offset, class To, class T, class Op>
void reduce_ragged(const queue& on, const Cell* values, std::size_t value_count,
                   const Offset* offsets, std::size_t rows, const To& to, const T& init,
                   const Op& op) {
  const std::size_t items = value_count + rows;
  const std::size_t tile_items =
      (std::max)(threshold::least_ragged_tile, divide_up(items, threshold::most_ragged_tiles));
  const std::size_t tiles = divide_up(items, tile_items);
  const device_scratch<T> carries(on, tiles);
  const device_scratch<crossing_row<T>> crossings(on, tiles);
  using reduction = ragged_reduction<warp, Cell, Offset, To, T, Op>;
  const reduction work{values,        offsets,         rows, tile_items, tiles,
                       carries.get(), crossings.get(), to,   init,       {op}};
  for_each_index<1>(on, tiles * warp::size, ragged_launch<reduction, false>{work});
  if (tiles == 1) return;
  for_each_index<1>(on, round_up(tiles, warp::size), ragged_launch<reduction, true>{work});
}

}  // namespace gpucontainers::detail
