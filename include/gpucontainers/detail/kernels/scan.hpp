// A scan in one pass whose length the host need not know, as it must for CUB's. The order of its
// steps depends on the count alone.
//
// A scan has `read(i)`, which is called once for each element and whose result is its state and
// fits a `storage_type`; an associative `combine(a, b)`, which needs no identity; `write(i, before,
// so_far)`, with the totals without and with element `i`; and `finish(total, count)`, which one
// thread calls. The total of no elements is value-initialised.
#pragma once

#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/kernels/look_back.hpp>

#include <cub/util_type.cuh>
#endif

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

/// A tile waits for those before it in shared memory, of which four blocks need 160 kB. On a GPU
/// with less it waits in registers, and passes through shared memory a third at a time.
#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200))
inline constexpr unsigned most_tile_parts = 1;
#else
inline constexpr unsigned most_tile_parts = 3;
#endif

/// One block's work on a tile. A warp's lanes read and write neighbouring elements, and between
/// each scans a run of its own in shared memory.
template <class Scan>
class tile_scanner {
 public:
  using state = decltype(std::declval<const Scan&>().read(0));
  static constexpr unsigned per_thread = threshold::scanned_per_thread(sizeof(state));
  static constexpr unsigned tile_size = per_thread * threads_per_block;

  __device__ tile_scanner(const Scan& scan, const tile_totals& totals, std::size_t tile,
                          std::size_t count)
      : scan_(scan),
        totals_(totals),
        tile_(tile),
        size_(static_cast<unsigned>((::min)(count - tile * tile_size, std::size_t{tile_size}))) {}

  /// Returns the next tile that this block is to scan.
  __device__ std::size_t run(std::size_t count) {
    state items[per_thread] = {};
    state before_run[parts] = {};
    size_ == tile_size ? read<true>(items, before_run) : read<false>(items, before_run);
    const unsigned busy_warps = (size_ + per_thread * warp::size - 1) / (per_thread * warp::size);
    __syncthreads();
    look_back(busy_warps);
    __syncthreads();

    const bool is_last = tile_ + 1 == totals_.tiles;
    std::size_t next = totals_.tiles;
    if (threadIdx.x == 0) {
      if (!is_last) next = totals_.take_tile();
      const state all = publish_groups(shared().of_warp[busy_warps - 1]);
      if (is_last) scan_.finish(all, count);
    }
    size_ == tile_size ? write<true>(items, before_run) : write<false>(items, before_run);
    return share(next);
  }

  /// The first thread's `tile`.
  __device__ static std::size_t share(std::size_t tile) {
    if (threadIdx.x == 0) shared().next_tile = tile;
    __syncthreads();
    return shared().next_tile;
  }

 private:
  using words = state_words<state>;
  static constexpr unsigned warps = threads_per_block / warp::size;

  /// In each part of its warp's elements a lane has one run. Every run has an odd length.
  static constexpr unsigned parts = per_thread > 1 ? most_tile_parts : 1;
  static constexpr unsigned usual_run = per_thread / parts | 1U;
  static constexpr unsigned last_run = per_thread - (parts - 1) * usual_run;
  static constexpr unsigned longest_run = usual_run > last_run ? usual_run : last_run;

  /// The total of some elements, or of none.
  struct partial {
    state value;
    bool exists;
  };

  struct shared_state {
    /// A part of each warp's elements, behind a place for the total before them. Whole states side
    /// by side would put a warp's reads in the same banks.
    std::uint32_t runs[per_thread > 1 ? words::size : 1][warps][1 + warp::size * longest_run];
    state of_warp[warps];
    state of_level[warps];
    std::size_t next_tile;
  };

  __device__ static shared_state& shared() {
    __shared__ cub::Uninitialized<shared_state> storage;
    return storage.Alias();
  }
  __device__ static unsigned warp_index() { return threadIdx.x / warp::size; }
  __device__ static void store(unsigned place, const state& value) {
    const words parts = words::of(value);
#pragma unroll
    for (unsigned k = 0; k < words::size; ++k) shared().runs[k][warp_index()][place] = parts.at[k];
  }
  __device__ static state load(unsigned place) {
    words parts;
#pragma unroll
    for (unsigned k = 0; k < words::size; ++k) parts.at[k] = shared().runs[k][warp_index()][place];
    return parts.get();
  }
  /// Where in the tile the `k`th element lies that this thread reads and writes.
  __device__ static unsigned striped(unsigned k) {
    return (warp_index() * per_thread + k) * warp::size + warp::lane();
  }

  [[nodiscard]] __device__ partial join(const state& a, const partial& b) const {
    return {b.exists ? scan_.combine(a, b.value) : a, true};
  }

  __device__ static constexpr unsigned run_length(unsigned part) {
    return part + 1 < parts ? usual_run : last_run;
  }

  /// How many elements of the tile lie in a part of this warp's, or behind it.
  [[nodiscard]] __device__ unsigned left_from(unsigned part) const {
    return size_ - (::min)(size_, (warp_index() * per_thread + part * usual_run) * warp::size);
  }
  template <bool IsFull>
  [[nodiscard]] __device__ unsigned busy_lanes(unsigned part) const {
    return IsFull
               ? warp::size
               : (::min)((left_from(part) + run_length(part) - 1) / run_length(part), warp::size);
  }
  template <bool IsFull>
  [[nodiscard]] __device__ bool is_in_run(unsigned part, unsigned k) const {
    return IsFull || warp::lane() * run_length(part) + k < left_from(part);
  }

  /// Puts a part in shared memory, and returns the place of this lane's run there.
  __device__ static unsigned lay_out(const state* items, unsigned part) {
    if (parts > 1) __syncwarp();
#pragma unroll
    for (unsigned k = 0; k < run_length(part); ++k)
      store(1 + k * warp::size + warp::lane(), items[part * usual_run + k]);
    __syncwarp();
    return 1 + warp::lane() * run_length(part);
  }

  /// Reads this thread's elements, finds the warp's total before each of its runs, and leaves the
  /// warp's whole total in shared memory.
  template <bool IsFull>
  __device__ void read(state* items, state* before_run) const {
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      if (IsFull || striped(k) < size_) items[k] = scan_.read(tile_ * tile_size + striped(k));
    }
    state of_warp{};
#pragma unroll
    for (unsigned part = 0; part < parts; ++part) {
      const unsigned lanes = busy_lanes<IsFull>(part);
      if (lanes == 0) break;
      state own = items[0];
      if constexpr (per_thread > 1) {
        const unsigned run = lay_out(items, part);
        own = load(run);
#pragma unroll
        for (unsigned k = 1; k < run_length(part); ++k) {
          if (is_in_run<IsFull>(part, k)) own = scan_.combine(own, load(run + k));
        }
      }
      if (part != 0 && warp::lane() == 0) own = scan_.combine(of_warp, own);
      own = detail::scan_lanes(scan_, own, lanes);
      const state before_lane = warp::shuffle(own, warp::lane() - 1);
      before_run[part] = warp::lane() != 0 ? before_lane : of_warp;
      if (part + 1 < parts) of_warp = warp::shuffle(own, lanes - 1);
      if (warp::lane() + 1 == lanes) shared().of_warp[warp_index()] = own;
    }
  }

  /// Leaves the running totals of the warps, and each level's total, in shared memory. Each warp
  /// takes a level.
  __device__ void look_back(unsigned busy_warps) const {
    const unsigned level = warp_index();
    const bool is_publisher = level == 0 && warp::lane() + 1 == busy_warps;
    state own{};
    if (level == 0) {
      if (warp::lane() < busy_warps) own = shared().of_warp[warp::lane()];
      own = detail::scan_lanes(scan_, own, busy_warps);
      if (warp::lane() < busy_warps) shared().of_warp[warp::lane()] = own;
      if (is_publisher && tile_ + 1 != totals_.tiles) totals_.publish(tile_, 0, own);
    }
    if (tile_totals::rank(tile_, level) == 0) return;
    const auto before = totals_.template total_before<state>(scan_, tile_, level);
    if (warp::lane() == 0) shared().of_level[level] = before;
    // Were this left until the higher levels are known, each group would wait for the one before.
    if (is_publisher && tile_totals::rank(tile_, 0) + 1 == warp::size)
      totals_.publish(tile_, 1, scan_.combine(before, own));
  }

  /// Publishes the larger groups that end with this tile, and returns the total so far.
  [[nodiscard]] __device__ state publish_groups(state total) const {
    bool ends_group = true;
    for (unsigned level = 0; tile_ >> (level * tile_totals::level_bits) != 0; ++level) {
      const unsigned rank = tile_totals::rank(tile_, level);
      if (rank != 0) total = scan_.combine(shared().of_level[level], total);
      ends_group = ends_group && rank + 1 == warp::size;
      if (ends_group && level != 0) totals_.publish(tile_, level + 1, total);
    }
    return total;
  }

  /// Adds what lies before the warp to the total before a run.
  [[nodiscard]] __device__ partial with_earlier_warps(partial before) const {
    if (warp_index() != 0) before = join(shared().of_warp[warp_index() - 1], before);
    for (unsigned level = 0; tile_ >> (level * tile_totals::level_bits) != 0; ++level) {
      if (tile_totals::rank(tile_, level) != 0) before = join(shared().of_level[level], before);
    }
    return before;
  }

  template <bool IsFull>
  __device__ void write(const state* items, const state* before_run) const {
#pragma unroll
    for (unsigned part = 0; part < parts; ++part) {
      partial before{};
      if (warp::lane() < busy_lanes<IsFull>(part))
        before = with_earlier_warps({before_run[part], part != 0 || warp::lane() != 0});
      const auto after_start = [&](const state& first) {
        return before.exists ? scan_.combine(before.value, first) : first;
      };
      if constexpr (per_thread == 1) {
        if (striped(0) < size_)
          scan_.write(tile_ * tile_size + striped(0), before.value, after_start(items[0]));
      } else {
        // A tile of one part has stayed in shared memory.
        const unsigned run = parts > 1 ? lay_out(items, part) : 1 + warp::lane() * per_thread;
        if (warp::lane() == 0) store(0, before.value);
        state so_far{};
#pragma unroll
        for (unsigned k = 0; k < run_length(part); ++k) {
          if (is_in_run<IsFull>(part, k)) {
            so_far = k == 0 ? after_start(load(run)) : scan_.combine(so_far, load(run + k));
            store(run + k, so_far);
          }
        }
        __syncwarp();
#pragma unroll
        for (unsigned k = 0; k < run_length(part); ++k) {
          const unsigned place = k * warp::size + warp::lane();
          const unsigned in_tile = striped(part * usual_run + k);
          if (IsFull || in_tile < size_)
            scan_.write(tile_ * tile_size + in_tile, load(place), load(place + 1));
        }
      }
    }
  }

  const Scan& scan_;
  const tile_totals& totals_;
  std::size_t tile_;
  unsigned size_;
};

/// Several blocks must fit a multiprocessor, so that some load while others wait. With relocatable
/// code that is not asked for: a function in another file may need more registers than it leaves.
template <class Storage>
inline constexpr unsigned resident_scan_blocks =
#ifndef __CUDACC_RDC__
    sizeof(Storage) <= 48 ? 4 :
#endif
                          1;

/// `words` is null if there is only one tile.
template <class Count, class Scan>
__global__ void __launch_bounds__(threads_per_block,
                                  resident_scan_blocks<typename Scan::storage_type>)
    scan_kernel(Count limit, Scan scan, unsigned long long* words) {
  using scanner = tile_scanner<Scan>;
  static_assert(sizeof(typename scanner::state) <= sizeof(typename Scan::storage_type));
  const std::size_t count = limit.get();
  const tile_totals totals{words, detail::divide_up(count, scanner::tile_size)};
  if (count == 0 && blockIdx.x == 0 && threadIdx.x == 0) scan.finish(typename scanner::state{}, 0);
  if (blockIdx.x >= totals.tiles) return;
  std::size_t tile =
      totals.tiles == 1 ? 0 : scanner::share(threadIdx.x == 0 ? totals.take_tile() : 0);
  while (tile < totals.tiles) tile = scanner(scan, totals, tile, count).run(count);
}

/// The words of the `tile_totals` that a count needs at most: the host knows only a bound on the
/// size of the state.
template <class Count, std::size_t StateBytes>
struct tile_words {
  static constexpr std::size_t tile_size =
      // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): a small constant
      threshold::scanned_per_thread(StateBytes) * threads_per_block;

  GPUCONTAINERS_HOST_DEVICE static std::size_t of(std::size_t count) {
    return tile_totals::words_for(divide_up(count, tile_size), StateBytes);
  }
  [[nodiscard]] __device__ std::size_t get() const { return of(elements.get()); }

  Count elements;
  std::size_t most = of(elements.most);
};

struct clear_word {
  unsigned long long* words;

  __device__ void operator()(std::size_t i) const { words[i] = 0; }
};

template <class Count = device_count<>, class Scan>
void run_scan(const bound_stream& on, const Count& count, const Scan& scan) {
  constexpr auto kernel = scan_kernel<Count, Scan>;
  const tile_words<Count, sizeof(typename Scan::storage_type)> needed{count};
  const std::size_t tiles =
      std::max<std::size_t>(detail::divide_up(count.most, needed.tile_size), 1);
  const device_scratch<unsigned long long> words(on, tiles > 1 ? needed.most : 0);
  if (tiles > 1) detail::for_each_below(on, needed, clear_word{words.get()});
  detail::launch(on, kernel, detail::resident_blocks(kernel, tiles), count, scan, words.get());
}

#else

template <class Count = device_count<>, class Scan>
void run_scan(const bound_stream& on, const Count& count, const Scan& scan) {
  detail::for_each_index(on, 1, [&](std::size_t /*index*/) {
    const std::size_t length = count.get();
    decltype(scan.read(0)) so_far{};
    for (std::size_t i = 0; i < length; ++i) {
      const auto before = so_far;
      so_far = i != 0 ? scan.combine(before, scan.read(i)) : scan.read(i);
      scan.write(i, before, so_far);
    }
    scan.finish(so_far, length);
  });
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
