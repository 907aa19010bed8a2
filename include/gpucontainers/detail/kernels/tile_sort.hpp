// A stable sort of a few integer keys in two launches, where a radix sort takes a dozen. Each block
// sorts a tile; then each key finds its place by a binary search in every other tile. Only for
// nvcc.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <cstddef>
#include <cub/block/block_merge_sort.cuh>
#include <limits>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// The values of a sort that has none.
struct no_values {};

inline constexpr unsigned sort_tile = threshold::sort_tile_keys;

/// Unsigned keys with their values. A stored key is the one to compare, with `flip` XORed in.
template <class Word, class Value>
struct sort_side {
  Word* keys;
  Value* values;
  Word flip;
};

/// Writes the keys below `room`, of which those from `count` on are the highest word.
template <class Word, class Value>
__global__ void __launch_bounds__(threads_per_block)
    sort_tiles_kernel(sort_side<Word, Value> from, sort_side<Word, Value> to, unsigned count,
                      unsigned room) {
  constexpr unsigned per_thread = sort_tile / threads_per_block;
  constexpr bool has_values = !std::is_same_v<Value, no_values>;
  using place_type = std::conditional_t<has_values, unsigned, cub::NullType>;
  using sorter = cub::BlockMergeSort<Word, threads_per_block, per_thread, place_type>;
  __shared__ typename sorter::TempStorage shared;

  const unsigned first = blockIdx.x * sort_tile + threadIdx.x * per_thread;
  Word keys[per_thread];
  place_type places[per_thread];
  for (unsigned k = 0; k < per_thread; ++k) {
    keys[k] = static_cast<Word>(first + k < count ? from.keys[first + k] ^ from.flip : ~Word{});
    if constexpr (has_values) places[k] = first + k;
  }
  sorter(shared).StableSort(keys, places, cuda::std::less<Word>());
  for (unsigned k = 0; k < per_thread; ++k) {
    if (first + k < room) to.keys[first + k] = static_cast<Word>(keys[k] ^ to.flip);
  }
  if constexpr (has_values) {
    Value values[per_thread];
    for (unsigned k = 0; k < per_thread; ++k)
      values[k] = from.values[(::min)(places[k], count - 1)];
    __syncthreads();  // A single tile is sorted in place.
    for (unsigned k = 0; k < per_thread; ++k) {
      if (first + k < count) to.values[first + k] = values[k];
    }
  }
}

template <class Word, class Value>
struct merge_tiles {
  sort_side<Word, Value> from;
  sort_side<Word, Value> to;
  unsigned tiles;

  __device__ void operator()(std::size_t index) const {
    constexpr unsigned at_once = 8;
    const Word key = from.keys[index];
    const auto own = static_cast<unsigned>(index / sort_tile);
    auto place = static_cast<unsigned>(index % sort_tile);
    for (unsigned group = 0; group < tiles; group += at_once) {
      unsigned ends[at_once];
      for (unsigned k = 0; k < at_once; ++k) ends[k] = (::min)(group + k, tiles - 1) * sort_tile;
        // A step of one is taken twice, to reach the end of the tile.
#pragma unroll 1
      for (unsigned span = sort_tile; span != 0; span /= 2) {
        const unsigned step = (::max)(span / 2, 1U);
        for (unsigned k = 0; k < at_once; ++k) {
          const Word other = from.keys[ends[k] + step - 1];
          if (other < key || (other == key && group + k < own)) ends[k] += step;
        }
      }
      for (unsigned k = 0, tile = group; k < at_once; ++k, ++tile) {
        if (tile < tiles && tile != own) place += ends[k] - tile * sort_tile;
      }
    }
    to.keys[place] = static_cast<Word>(key ^ to.flip);
    if constexpr (!std::is_same_v<Value, no_values>) to.values[place] = from.values[index];
  }
};

/// Queues the sort of up to `threshold::tile_sorted_keys` keys.
template <class Key, class Value>
void sort_by_tiles(const queue& on, Key* keys, Value* values, std::size_t count,
                   bool is_descending) {
  constexpr bool has_values = !std::is_same_v<Value, no_values>;
  using word = std::make_unsigned_t<Key>;
  using moved = std::conditional_t<has_values, bytes_of<Value>, no_values>;
  using limits = std::numeric_limits<Key>;
  const sort_side<word, moved> callers{
      reinterpret_cast<word*>(keys), reinterpret_cast<moved*>(values),
      static_cast<word>(is_descending ? (limits::max)() : (limits::min)())};
  const auto length = static_cast<unsigned>(count);
  const auto tiles = static_cast<unsigned>(divide_up(count, sort_tile));
  if (tiles == 1) {
    return launch(on, sort_tiles_kernel<word, moved>, 1, callers, callers, length, length);
  }
  const device_scratch<word> tiled_keys(on, tiles * sort_tile);
  const device_scratch<moved> tiled_values(on, has_values ? count : 0);
  const sort_side<word, moved> tiled{tiled_keys.get(), tiled_values.get(), 0};
  launch(on, sort_tiles_kernel<word, moved>, tiles, callers, tiled, length, tiles * sort_tile);
  for_each_index<1>(on, count, merge_tiles<word, moved>{tiled, callers, tiles});
}

GPUCONTAINERS_DETAIL_END
