// A stable sort of a few numbers in two launches, where a radix sort takes a dozen. Each block
// sorts a tile; then each key finds its place by a binary search in every other tile. Only for
// nvcc.
#pragma once

#include <gpucontainers/detail/core/thrust/key_order.hpp>
#include <gpucontainers/detail/kernels/sort/carried_values.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <cstddef>
#include <cub/block/block_merge_sort.cuh>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

inline constexpr unsigned sort_tile = threshold::sort_tile_keys;

template <class Key, class Value>
struct sort_side {
  Key* keys;
  Value* values;
};

/// Writes the keys below `room`, of which those from `count` on are `padding`.
template <class Order, class Key, class Value>
__global__ void __launch_bounds__(threads_per_block)
    sort_tiles_kernel(sort_side<Key, Value> from, sort_side<Key, Value> to, unsigned count,
                      unsigned room, Key padding) {
  constexpr unsigned per_thread = sort_tile / threads_per_block;
  using place_type = std::conditional_t<has_values<Value>, unsigned, cub::NullType>;
  using sorter = cub::BlockMergeSort<Key, threads_per_block, per_thread, place_type>;
  __shared__ typename sorter::TempStorage shared;

  const unsigned first = blockIdx.x * sort_tile + threadIdx.x * per_thread;
  Key keys[per_thread];
  place_type places[per_thread];
  for (unsigned k = 0; k < per_thread; ++k) {
    keys[k] = first + k < count ? from.keys[first + k] : padding;
    if constexpr (has_values<Value>) places[k] = first + k;
  }
  sorter(shared).StableSort(keys, places, Order());
  for (unsigned k = 0; k < per_thread; ++k) {
    if (first + k < room) to.keys[first + k] = keys[k];
  }
  if constexpr (has_values<Value>) {
    Value values[per_thread];
    for (unsigned k = 0; k < per_thread; ++k)
      values[k] = from.values[(::min)(places[k], count - 1)];
    __syncthreads();  // A single tile is sorted in place.
    for (unsigned k = 0; k < per_thread; ++k) {
      if (first + k < count) to.values[first + k] = values[k];
    }
  }
}

template <class Order, class Key, class Value>
struct merge_tiles {
  sort_side<Key, Value> from;
  sort_side<Key, Value> to;
  unsigned tiles;

  __device__ void operator()(std::size_t index) const {
    constexpr unsigned at_once = 8;
    const Key key = from.keys[index];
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
          const Key other = from.keys[ends[k] + step - 1];
          if (group + k < own ? !Order()(key, other) : Order()(other, key)) ends[k] += step;
        }
      }
      for (unsigned k = 0, tile = group; k < at_once; ++k, ++tile) {
        if (tile < tiles && tile != own) place += ends[k] - tile * sort_tile;
      }
    }
    to.keys[place] = key;
    if constexpr (has_values<Value>) to.values[place] = from.values[index];
  }
};

/// Queues the sort of up to `threshold::tile_sorted_keys` keys under a `key_order`.
template <class Order, class Key, class Value>
void sort_by_tiles(const queue& on, Key* keys, Value* values, std::size_t count) {
  constexpr auto kernel = sort_tiles_kernel<Order, Key, Value>;
  const sort_side<Key, Value> callers{keys, values};
  const auto length = static_cast<unsigned>(count);
  const auto tiles = static_cast<unsigned>(divide_up(count, sort_tile));
  if (tiles == 1) return launch(on, kernel, 1, callers, callers, length, length, Order::last_key());
  const device_scratch<Key> tiled_keys(on, tiles * sort_tile);
  const device_scratch<Value> tiled_values(on, has_values<Value> ? count : 0);
  const sort_side<Key, Value> tiled{tiled_keys.get(), tiled_values.get()};
  launch(on, kernel, tiles, callers, tiled, length, tiles * sort_tile, Order::last_key());
  for_each_index<1>(on, count, merge_tiles<Order, Key, Value>{tiled, callers, tiles});
}

GPUCONTAINERS_DETAIL_END
