// Reducing rows of any lengths, with the same work for every warp.
//
// Think of the rows as one line of items: each row's values, and then a mark for its end. That line
// is cut into equal tiles, one for each warp, so neither a huge row nor a million empty ones can
// hold one up. A first launch finishes the rows that lie within a tile, and a second those that
// cross tiles. The order of the steps depends on the offsets alone.
#pragma once

#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/kernels/warp.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cuda/std/bit>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Gives each lane the total of its own `[first, last)`, or any value if that is empty. The whole
/// warp takes the long ranges in turn.
template <class Warp, class Cell, class T, class Op>
GPUCONTAINERS_DETAIL_KERNEL_CODE auto total_of_each_range(const Cell* cells, std::size_t first,
                                                          std::size_t last,
                                                          const accumulator<T, Op>& op) {
  static_assert(threshold::thread_row_values >= Warp::size, "every lane must get a value");
  constexpr unsigned in_flight = reads_in_flight<sizeof(Cell)>;
  using total_type = decltype(op.total_of(*cells));
  const auto read = [&](std::size_t i) { return op.total_of(cells[i]); };
  const auto combine = [&](const total_type& a, const total_type& b) {
    return static_cast<total_type>(op(a, b));
  };
  const bool is_long = last - first > threshold::thread_row_values;
  auto total = detail::reduce_in_thread<in_flight, total_type>(first, 1, is_long ? first : last,
                                                               read, combine);
  for (unsigned waiting = Warp::ballot(is_long); waiting != 0; waiting &= waiting - 1) {
    const auto owner = static_cast<unsigned>(cuda::std::countr_zero(waiting));
    auto part = detail::reduce_in_thread<in_flight, total_type>(
        Warp::shuffle(first, owner) + Warp::lane(), Warp::size, Warp::shuffle(last, owner), read,
        combine);
    for (unsigned distance = Warp::size / 2; distance != 0; distance /= 2) {
      part = combine(part, Warp::shuffle(part, Warp::lane() ^ distance));
    }
    if (Warp::lane() == owner) total = part;
  }
  return total;
}

/// A row that starts in an earlier tile and ends in this one.
template <class Stored>
struct crossing_row {
  std::size_t row;
  /// The tile that it starts in, which is this one if there is no such row.
  std::size_t first_tile;
  /// Of `init` and the values in this tile.
  Stored total;
};

template <class Warp, class Cell, class Offset, class To, class T, class Op>
struct ragged_reduction {
  using stored = typename accumulator<T, Op>::template stored<Cell>;

  const Cell* values;
  const Offset* offsets;
  std::size_t rows;
  std::size_t tile_items;
  std::size_t tiles;
  /// For each tile, the total of the row that goes on behind it.
  stored* carries;
  crossing_row<stored>* crossings;
  To to;
  T init;
  accumulator<T, Op> op;

  /// The first launch, with a warp for each tile.
  GPUCONTAINERS_DETAIL_KERNEL_CODE void reduce_tile(std::size_t tile) const {
    const std::size_t begin = tile * tile_items;
    const std::size_t end = begin + tile_items;
    const std::size_t first_row = detail::partition_point_by<Warp>(
        rows, [&](std::size_t row) { return start_of(row + 1) <= begin; });
    // Values that belong to no row may follow the last.
    if (first_row == rows) {
      crossings[tile].first_tile = tile;
      return;
    }
    for (std::size_t row = first_row + Warp::lane();; row += Warp::size) {
      const std::size_t start = row < rows ? start_of(row) : end;
      const bool is_here = start < end;
      const std::size_t mark = is_here ? start_of(row + 1) - 1 : end;
      // Item `i` of a row is value `i - row`.
      const std::size_t first = is_here ? (start < begin ? begin : start) - row : 0;
      const std::size_t last = is_here ? (mark < end ? mark : end) - row : 0;
      const auto total = detail::total_of_each_range<Warp>(values + offsets[0], first, last, op);
      const bool ends_here = mark < end;
      using total_type = std::remove_const_t<decltype(total)>;
      const auto with_init =
          first == last ? static_cast<total_type>(init) : static_cast<total_type>(op(init, total));
      if (is_here && !ends_here) carries[tile] = op.template store<Cell>(total);
      if (ends_here && start >= begin) put(row, first == last ? init : static_cast<T>(with_init));
      if (row == first_row) {
        crossings[tile] = {row, ends_here ? start / tile_items : tile,
                           op.template store<Cell>(with_init)};
      }
      if (Warp::ballot(mark + 1 >= end) != 0) return;
    }
  }

  /// The second launch, with a lane for each tile and whole warps.
  GPUCONTAINERS_DETAIL_KERNEL_CODE void join_tiles(std::size_t tile) const {
    const std::size_t first_tile = tile < tiles ? crossings[tile].first_tile : tile;
    const auto earlier = detail::total_of_each_range<Warp>(carries, first_tile, tile, op);
    if (first_tile == tile) return;
    put(crossings[tile].row, static_cast<T>(op(op.total_of(crossings[tile].total), earlier)));
  }

 private:
  /// The place of a row's first item.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t start_of(std::size_t row) const {
    return static_cast<std::size_t>(offsets[row] - offsets[0]) + row;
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
void reduce_ragged(const bound_stream& on, const Cell* values, std::size_t value_count,
                   const Offset* offsets, std::size_t rows, const To& to, const T& init,
                   const Op& op) {
  const std::size_t items = value_count + rows;
  const std::size_t tile_items =
      (std::max)(threshold::least_ragged_tile, divide_up(items, threshold::most_ragged_tiles));
  const std::size_t tiles = divide_up(items, tile_items);
  using reduction = ragged_reduction<warp, Cell, Offset, To, T, Op>;
  const device_scratch<typename reduction::stored> carries(on, tiles);
  const device_scratch<crossing_row<typename reduction::stored>> crossings(on, tiles);
  const reduction work{values,        offsets,         rows, tile_items, tiles,
                       carries.get(), crossings.get(), to,   init,       {op}};
  detail::for_each_index<1>(on, tiles * warp::size, ragged_launch<reduction, false>{work});
  if (tiles == 1) return;
  detail::for_each_index<1>(on, round_up(tiles, warp::size), ragged_launch<reduction, true>{work});
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
