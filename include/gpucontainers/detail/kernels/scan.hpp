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
#include <gpucontainers/detail/kernels/tile_prefix.hpp>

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
        prefix_(scan, totals, tile),
        tile_(tile),
        count_(count),
        size_(static_cast<unsigned>((::min)(count - tile * tile_size, std::size_t{tile_size}))) {}

  /// Returns the next tile that this block is to scan.
  __device__ std::size_t run() {
    state items[per_thread] = {};
    state before_run[parts] = {};
    size_ == tile_size ? read<true>(items, before_run) : read<false>(items, before_run);
    const unsigned busy_warps = (size_ + per_thread * warp::size - 1) / (per_thread * warp::size);
    const std::size_t next = prefix_.meet(busy_warps, count_);
    size_ == tile_size ? write<true>(items, before_run) : write<false>(items, before_run);
    return prefix::share(next);
  }

 private:
  using prefix = tile_prefix<Scan>;
  using partial = partial_total<state>;
  using words = state_words<state>;
  static constexpr unsigned warps = threads_per_block / warp::size;

  /// In each part of its warp's elements a lane has one run. Every run has an odd length.
  static constexpr unsigned parts = per_thread > 1 ? most_tile_parts : 1;
  static constexpr unsigned usual_run = per_thread / parts | 1U;
  static constexpr unsigned last_run = per_thread - (parts - 1) * usual_run;
  static constexpr unsigned longest_run = usual_run > last_run ? usual_run : last_run;

  struct shared_state {
    /// A part of each warp's elements, behind a place for the total before them. Whole states side
    /// by side would put a warp's reads in the same banks.
    std::uint32_t runs[per_thread > 1 ? words::size : 1][warps][1 + warp::size * longest_run];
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
  /// warp's whole total.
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
      if (warp::lane() + 1 == lanes) prefix::leave_warp_total(own);
    }
  }

  template <bool IsFull>
  __device__ void write(const state* items, const state* before_run) const {
#pragma unroll
    for (unsigned part = 0; part < parts; ++part) {
      partial before{};
      if (warp::lane() < busy_lanes<IsFull>(part))
        before = prefix_.with_earlier_warps({before_run[part], part != 0 || warp::lane() != 0});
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
  prefix prefix_;
  std::size_t tile_;
  std::size_t count_;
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
template <template <class> class Scanner, class Count, class Scan>
__global__ void __launch_bounds__(threads_per_block,
                                  resident_scan_blocks<typename Scan::storage_type>)
    scan_kernel(Count limit, Scan scan, unsigned long long* words) {
  using scanner = Scanner<Scan>;
  static_assert(sizeof(typename scanner::state) <= sizeof(typename Scan::storage_type));
  const std::size_t count = limit.get();
  const tile_totals totals{words, detail::divide_up(count, scanner::tile_size)};
  if (count == 0 && blockIdx.x == 0 && threadIdx.x == 0) scan.finish(typename scanner::state{}, 0);
  if (blockIdx.x >= totals.tiles) return;
  std::size_t tile =
      totals.tiles == 1 ? 0 : tile_prefix<Scan>::share(threadIdx.x == 0 ? totals.take_tile() : 0);
  while (tile < totals.tiles) tile = scanner{scan, totals, tile, count}.run();
}

/// The words of the `tile_totals` that a count needs at most: the host knows only a bound on the
/// size of the state.
template <class Count, std::size_t StateBytes, std::size_t PerThread>
struct tile_words {
  static constexpr std::size_t tile_size = PerThread * threads_per_block;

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

/// Each thread of the `Scanner` takes at least `PerThread` elements of a tile.
template <template <class> class Scanner, std::size_t PerThread, class Count, class Scan>
void launch_scan(const bound_stream& on, const Count& count, const Scan& scan) {
  constexpr auto kernel = scan_kernel<Scanner, Count, Scan>;
  const tile_words<Count, sizeof(typename Scan::storage_type), PerThread> needed{count};
  const std::size_t tiles =
      std::max<std::size_t>(detail::divide_up(count.most, needed.tile_size), 1);
  const device_scratch<unsigned long long> words(on, tiles > 1 ? needed.most : 0);
  if (tiles > 1) detail::for_each_below(on, needed, clear_word{words.get()});
  detail::launch(on, kernel, detail::resident_blocks(kernel, tiles), count, scan, words.get());
}

template <class Count = device_count<>, class Scan>
void run_scan(const bound_stream& on, const Count& count, const Scan& scan) {
  constexpr unsigned per_thread =
      threshold::scanned_per_thread(sizeof(typename Scan::storage_type));
  detail::launch_scan<tile_scanner, per_thread>(on, count, scan);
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
