// A stable sort of a few numbers in one to four launches, where a radix sort takes a dozen. Each
// key finds its place in a tile by counting, and then in ever longer runs by a binary search in
// each of the others. Only its rank and its position move until the last step. Only for nvcc.
#pragma once

#include <gpucontainers/detail/core/thrust/key_order.hpp>
#include <gpucontainers/detail/kernels/sort/carried_values.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class Key, class Value>
struct sort_side {
  Key* keys;
  Value* values;
};

template <class Key>
using rank_word = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;

/// An unsigned number that rises in the order of the sort.
template <bool IsDescending, class Key>
__device__ rank_word<Key> rank_in_order(Key key) {
  using word = rank_word<Key>;
  auto rank = static_cast<word>(rank_of_key(key));
  if constexpr (std::is_integral_v<Key> && std::is_signed_v<Key>)
    rank ^= word{1} << (8 * sizeof(word) - 1);
  return IsDescending ? ~rank : rank;
}

/// Sorts a single tile in place. Of several, it keeps the elements in `kept` and sorts their ranks.
template <bool IsDescending, class Key, class Value>
__global__ void __launch_bounds__(threads_per_block)
    sort_tiles_kernel(sort_side<Key, Value> callers, sort_side<Key, Value> kept,
                      sort_side<rank_word<Key>, unsigned> to, unsigned count) {
  static_assert(threshold::sort_tile_keys == threads_per_block);
  __shared__ __align__(16) rank_word<Key> ranks[threads_per_block];
  const unsigned start = blockIdx.x * threads_per_block;
  const unsigned i = (::min)(start + threadIdx.x, count - 1);
  const bool is_inside = start + threadIdx.x < count;
  const Key key = callers.keys[i];
  Value value{};
  if constexpr (has_values<Value>) value = callers.values[i];
  const auto rank = rank_in_order<IsDescending>(key);
  ranks[threadIdx.x] = is_inside ? rank : ~rank_word<Key>{0};
  __syncthreads();
  if (!is_inside) return;

  unsigned place = start;
#pragma unroll 16
  for (unsigned k = 0; k < threads_per_block; ++k) {
    place += (k < threadIdx.x ? ranks[k] <= rank : ranks[k] < rank) ? 1 : 0;
  }
  const bool is_alone = gridDim.x == 1;
  (is_alone ? callers.keys[place] : kept.keys[i]) = key;
  if constexpr (has_values<Value>) (is_alone ? callers.values[place] : kept.values[i]) = value;
  if (is_alone) return;
  to.keys[place] = rank;
  to.values[place] = i;
}

/// Merges each `runs` runs of `length` ranks. The last merge writes the elements themselves.
template <class Key, class Value>
struct merge_runs {
  static constexpr unsigned at_once = 8;

  sort_side<rank_word<Key>, unsigned> from;
  sort_side<rank_word<Key>, unsigned> to;
  sort_side<Key, Value> kept;
  sort_side<Key, Value> callers;
  unsigned count;
  unsigned length;
  unsigned runs;

  __device__ void operator()(std::size_t index) const {
    const auto i = static_cast<unsigned>(index);
    const auto rank = from.keys[i];
    const unsigned position = from.values[i];
    const unsigned own = i - i % length;
    const unsigned first = i - i % (length * runs);
    const unsigned last = (::min)(first + length * runs, count);
    unsigned place = first + (i - own);
    for (unsigned group = first; group < last; group += at_once * length) {
      unsigned passed[at_once] = {};
      // A step of one is taken twice, to reach the end of the run.
#pragma unroll 1
      for (unsigned span = length; span != 0; span /= 2) {
        const unsigned step = (::max)(span / 2, 1U);
#pragma unroll
        for (unsigned k = 0; k < at_once; ++k) {
          const unsigned run = group + k * length;
          const unsigned probe = run + passed[k] + step - 1;
          const auto other = from.keys[(::min)(probe, last - 1)];
          passed[k] += probe < last && (run < own ? other <= rank : other < rank) ? step : 0;
        }
      }
#pragma unroll
      for (unsigned k = 0; k < at_once; ++k) place += group + k * length != own ? passed[k] : 0;
    }
    if (length * runs < count) {
      to.keys[place] = rank;
      to.values[place] = position;
    } else {
      callers.keys[place] = kept.keys[position];
      if constexpr (has_values<Value>) callers.values[place] = kept.values[position];
    }
  }
};

/// Queues the sort of up to `threshold::tile_sorted_keys` keys. False if there is no scratch memory
/// for it.
template <bool IsDescending, class Key, class Value>
bool try_sort_by_tiles(const queue& on, Key* keys, Value* values, std::size_t count) {
  using rank = rank_word<Key>;
  using merge = merge_runs<Key, Value>;
  const auto size = static_cast<unsigned>(count);
  const std::size_t tiles = divide_up(count, threads_per_block);
  const std::size_t places = tiles > 1 ? tiles * threads_per_block : 0;
  std::optional<device_scratch<uint4>> scratch;
  try {
    scratch.emplace(on, places *
                            (2 * sizeof(rank) + 2 * sizeof(unsigned) + sizeof(Key) +
                             (has_values<Value> ? sizeof(Value) : 0)) /
                            sizeof(uint4));
  } catch (const std::bad_alloc&) {
    return false;
  }
  auto* const ranks = reinterpret_cast<rank*>(scratch->get());
  auto* const positions = reinterpret_cast<unsigned*>(ranks + 2 * places);
  auto* const kept_keys = reinterpret_cast<Key*>(positions + 2 * places);
  merge step{{ranks, positions},
             {ranks + places, positions + places},
             {kept_keys, reinterpret_cast<Value*>(kept_keys + places)},
             {keys, values},
             size,
             threads_per_block,
             tiles <= 2 * merge::at_once ? 2 * merge::at_once : merge::at_once};
  launch(on, sort_tiles_kernel<IsDescending, Key, Value>, tiles, step.callers, step.kept, step.from,
         size);
  for (; step.length < size; step.length *= step.runs) {
    for_each_index<1>(on, count, step);
    std::swap(step.from, step.to);
  }
  return true;
}

GPUCONTAINERS_DETAIL_END
