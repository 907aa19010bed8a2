// A stable sort of a few numbers in one to four launches, where a radix sort takes a dozen. Each
// key finds its place in a tile by counting, and then in ever longer runs by a binary search in
// each of the others. Only its rank and its position move until the last step. Only for nvcc.
#pragma once

#include <gpucontainers/detail/core/key_order.hpp>
#include <gpucontainers/detail/kernels/sort/carried_values.hpp>
#include <gpucontainers/detail/kernels/warp.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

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
  auto rank =
      static_cast<word>(detail::rank_of_key(key));  // NOLINT(bugprone-signed-char-misuse): a number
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
  const auto rank = detail::rank_in_order<IsDescending>(key);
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

/// Each `runs` runs of `length` ranks become one. The last merge writes the elements themselves.
template <class Key, class Value>
struct merge_step {
  sort_side<rank_word<Key>, unsigned> from;
  sort_side<rank_word<Key>, unsigned> to;
  sort_side<Key, Value> kept;
  sort_side<Key, Value> callers;
  unsigned count;
  unsigned length;
  unsigned runs;
};

inline constexpr unsigned merged_per_lane = 4;
inline constexpr unsigned merged_per_block = merged_per_lane * warp::size;
inline constexpr unsigned warps_per_block = threads_per_block / warp::size;

/// A block places some neighbours of one run. Each of its warps searches another run for them all,
/// so that a warp's loads lie close together.
template <class Key, class Value>
__global__ void __launch_bounds__(threads_per_block)
    merge_runs_kernel(merge_step<Key, Value> step) {
  __shared__ unsigned passed_in[warps_per_block][merged_per_block];
  const unsigned start = blockIdx.x * merged_per_block;
  const unsigned own = start - start % step.length;
  const unsigned first = start - start % (step.length * step.runs);
  const unsigned last = (::min)(first + step.length * step.runs, step.count);
  const unsigned i = (::min)(start + threadIdx.x % merged_per_block, step.count - 1);
  const auto rank = step.from.keys[i];
  const unsigned position = step.from.values[i];

  rank_word<Key> ranks[merged_per_lane];
  unsigned passed[merged_per_lane] = {};
  for (unsigned k = 0; k < merged_per_lane; ++k) {
    ranks[k] = step.from.keys[(::min)(start + k * warp::size + warp::lane(), step.count - 1)];
  }
  for (unsigned run = first + threadIdx.x / warp::size * step.length; run < last;
       run += warps_per_block * step.length) {
    if (run == own) continue;
    // The equal ranks of an earlier run come first. None is below zero.
    const rank_word<Key> tie = run < own ? 0 : 1;
    unsigned at[merged_per_lane];
    for (unsigned& each : at) each = run;
    for (unsigned span = (::min)(step.length, last - run); span != 0; span /= 2) {
      rank_word<Key> others[merged_per_lane];
      for (unsigned k = 0; k < merged_per_lane; ++k) others[k] = step.from.keys[at[k] + span / 2];
      for (unsigned k = 0; k < merged_per_lane; ++k)
        at[k] += others[k] <= ranks[k] - tie ? span - span / 2 : 0;
    }
    for (unsigned k = 0; k < merged_per_lane; ++k) passed[k] += ranks[k] >= tie ? at[k] - run : 0;
  }
  for (unsigned k = 0; k < merged_per_lane; ++k)
    passed_in[threadIdx.x / warp::size][k * warp::size + warp::lane()] = passed[k];
  __syncthreads();

  if (threadIdx.x >= merged_per_block || start + threadIdx.x >= step.count) return;
  unsigned place = first + (i - own);
  for (const auto& of_warp : passed_in) place += of_warp[threadIdx.x];
  if (step.length * step.runs < step.count) {
    step.to.keys[place] = rank;
    step.to.values[place] = position;
  } else {
    step.callers.keys[place] = step.kept.keys[position];
    if constexpr (has_values<Value>) step.callers.values[place] = step.kept.values[position];
  }
}

/// Queues the sort of up to `threshold::tile_sorted_keys` keys. False if there is no scratch memory
/// for it.
template <bool IsDescending, class Key, class Value>
bool try_sort_by_tiles(const bound_stream& on, Key* keys, Value* values, std::size_t count) {
  using rank = rank_word<Key>;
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
  // A warp takes two runs where that saves a launch.
  constexpr std::size_t fewest_runs = warps_per_block;
  constexpr std::size_t most_runs = 2 * fewest_runs;
  const bool saves_launch =
      tiles <= most_runs || (tiles > fewest_runs * fewest_runs && tiles <= most_runs * most_runs);
  const auto runs = static_cast<unsigned>(saves_launch ? most_runs : fewest_runs);
  auto* const ranks = reinterpret_cast<rank*>(scratch->get());
  auto* const positions = reinterpret_cast<unsigned*>(ranks + 2 * places);
  auto* const kept_keys = reinterpret_cast<Key*>(positions + 2 * places);
  merge_step<Key, Value> step{{ranks, positions},
                              {ranks + places, positions + places},
                              {kept_keys, reinterpret_cast<Value*>(kept_keys + places)},
                              {keys, values},
                              size,
                              threads_per_block,
                              runs};
  detail::launch(on, sort_tiles_kernel<IsDescending, Key, Value>, tiles, step.callers, step.kept,
                 step.from, size);
  for (; step.length < size; step.length *= step.runs) {
    detail::launch(on, merge_runs_kernel<Key, Value>, divide_up(count, merged_per_block), step);
    std::swap(step.from, step.to);
  }
  return true;
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
