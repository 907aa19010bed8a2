// A scan whose length the host need not know, as it must for CUB's.
//
// Each block takes one chunk of the elements. A first launch finds the chunks' totals, and a second
// scans each chunk from the total of those before it, so the order of the steps depends on the
// count and the device alone.
//
// A scan has `read(i, is_read_again)`, whose result is its state and fits a `storage_type`; an
// associative `combine(a, b)`, which needs no identity; `emit(i, own, so_far, count)`; and
// `finish(total, count)`, which one thread calls, with a value-initialised total if there are no
// elements. `so_far` includes `own`, unless the scan sets `is_exclusive`: then it means nothing for
// the first element.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_scan.cuh>
#endif

GPUCONTAINERS_DETAIL_BEGIN

template <class Scan>
using exclusive_scan_flag = require<Scan::is_exclusive>;

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

enum class scan_pass : std::uint8_t { first, second, only };

template <std::size_t StateBytes>
inline constexpr unsigned scanned_per_thread = StateBytes <= 4    ? 16
                                               : StateBytes <= 8  ? 8
                                               : StateBytes <= 16 ? 4
                                               : StateBytes <= 32 ? 2
                                                                  : 1;

/// One block's way through its chunk.
template <class Scan>
class chunk_scanner {
 public:
  using state = decltype(std::declval<const Scan&>().read(0, false));
  static constexpr unsigned per_thread = scanned_per_thread<sizeof(state)>;
  static constexpr unsigned tile = per_thread * threads_per_block;

  __device__ explicit chunk_scanner(const Scan& scan) : scan_(scan) {}

  /// Of all that it has passed.
  [[nodiscard]] __device__ const state& total() const { return carried_.value; }

  __device__ void pass_totals(const state* totals, unsigned count) {
    const unsigned each = (count + threads_per_block - 1) / threads_per_block;
    partial own{};
    for (unsigned i = threadIdx.x * each; i < (::min)(count, (threadIdx.x + 1) * each); ++i) {
      own = join(own, {totals[i], true});
    }
    scan_threads(own);
  }

  /// A warp's lanes read and emit neighbouring elements, and each scans a run of its own between.
  __device__ void pass_tile(std::size_t start, std::size_t count, scan_pass pass) {
    const auto size = static_cast<unsigned>((::min)(count - start, std::size_t{tile}));
    const unsigned first = threadIdx.x / 32 * 32 * per_thread + threadIdx.x % 32;
    const auto read = [&](unsigned k) {
      return scan_.read(start + first + std::size_t{32} * k, pass == scan_pass::second);
    };
    state items[per_thread] = {};
    if (size == tile) {
#pragma unroll
      for (unsigned k = 0; k < per_thread; ++k) items[k] = read(k);
    } else {
#pragma unroll
      for (unsigned k = 0; k < per_thread; ++k) {
        if (first + 32 * k < size) items[k] = read(k);
      }
    }

    state run[per_thread];
    exchange<true>(items, run);
    const unsigned length = size - (::min)(size, threadIdx.x * per_thread);
    partial own{run[0], length != 0};
#pragma unroll
    for (unsigned k = 1; k < per_thread; ++k) {
      if (k < length) own.value = scan_.combine(own.value, run[k]);
    }
    partial running = scan_threads(own, pass == scan_pass::first);
    if (pass == scan_pass::first) return;

#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      const partial before = running;
      if (k < length)
        running = {k != 0 || running.exists ? scan_.combine(running.value, run[k]) : run[k], true};
      run[k] = is_detected<exclusive_scan_flag, Scan> ? before.value : running.value;
    }
    exchange<false>(run, run);
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      if (first + 32 * k < size)
        scan_.emit(start + first + std::size_t{32} * k, items[k], run[k], count);
    }
  }

 private:
  /// The total of some elements, or of none.
  struct partial {
    state value;
    bool exists;
  };

  [[nodiscard]] __device__ partial join(const partial& a, const partial& b) const {
    partial both = b;
    if (a.exists) both = {b.exists ? scan_.combine(a.value, b.value) : a.value, true};
    return both;
  }

  /// Gives what comes before this thread's `own`, and carries the whole block's on.
  __device__ partial scan_threads(const partial& own, bool is_backwards = false) {
    using block_scan = cub::BlockScan<partial, threads_per_block, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename block_scan::TempStorage shared;
    partial before;
    partial of_block;
    // Given an initial value, CUB would combine it with a variable that it has not written.
    block_scan(shared).ExclusiveScan(
        own, before, [&](const partial& a, const partial& b) { return join(a, b); }, of_block);
    if (!is_backwards) before = threadIdx.x == 0 ? carried_ : join(carried_, before);
    carried_ = is_backwards ? join(of_block, carried_) : join(carried_, of_block);
    __syncthreads();
    return before;
  }

  using block_exchange = cub::BlockExchange<std::conditional_t<(per_thread > 1), state, char>,
                                            threads_per_block, int{per_thread}>;

  __device__ static typename block_exchange::TempStorage& exchange_storage() {
    __shared__ typename block_exchange::TempStorage shared;
    return shared;
  }

  template <bool IsToRuns>
  __device__ static void exchange(state (&from)[per_thread], state (&to)[per_thread]) {
    if constexpr (per_thread == 1) {
      to[0] = from[0];
    } else if constexpr (IsToRuns) {
      block_exchange(exchange_storage()).WarpStripedToBlocked(from, to);
    } else {
      block_exchange(exchange_storage()).BlockedToWarpStriped(from, to);
      __syncwarp();
    }
  }

  const Scan& scan_;
  partial carried_{};
};

/// Four blocks must fit a multiprocessor, so that some load while others scan.
template <class Count, class Scan>
__global__ void __launch_bounds__(threads_per_block,
                                  sizeof(typename Scan::storage_type) <= 32 ? 4 : 1)
    chunked_scan_kernel(Count limit, Scan scan, typename Scan::storage_type* storage,
                        scan_pass pass) {
  using scanner_type = chunk_scanner<Scan>;
  using state = typename scanner_type::state;
  static_assert(sizeof(state) <= sizeof(*storage));
  auto* const totals = reinterpret_cast<state*>(storage);

  const std::size_t count = limit.get();
  const std::size_t tiles = (count + scanner_type::tile - 1) / scanner_type::tile;
  const std::size_t blocks = (::max)((::min)(tiles, std::size_t{gridDim.x}), std::size_t{1});
  const bool is_last = blockIdx.x + 1 == blocks;
  if (blockIdx.x >= blocks || (is_last && pass == scan_pass::first)) return;

  scanner_type scanner(scan);
  if (pass == scan_pass::second && blockIdx.x != 0) scanner.pass_totals(totals, blockIdx.x);
  // Nothing needs the total of the last chunk, so that is read only once.
  const scan_pass own_pass = is_last ? scan_pass::only : pass;
  const std::size_t begin = tiles * blockIdx.x / blocks;
  const std::size_t end = tiles * (blockIdx.x + 1) / blocks;
  for (std::size_t tile = begin; tile < end; ++tile) {
    // The first pass goes backwards, so that the second starts with what the cache still holds.
    const std::size_t next = pass == scan_pass::first ? begin + (end - 1 - tile) : tile;
    scanner.pass_tile(next * scanner_type::tile, count, own_pass);
  }
  if (threadIdx.x != 0) return;
  if (pass == scan_pass::first) totals[blockIdx.x] = scanner.total();
  if (is_last) scan.finish(scanner.total(), count);
}

template <class Count = device_count<>, class Scan>
void run_scan(const queue& on, const Count& count, const Scan& scan) {
  constexpr auto kernel = chunked_scan_kernel<Count, Scan>;
  const std::size_t tiles = divide_up(count.most, threshold::scan_tile_elements);
  const std::size_t blocks = resident_blocks(kernel, std::max<std::size_t>(tiles, 1));
  const device_scratch<typename Scan::storage_type> totals(on, blocks - 1);
  if (blocks > 1) launch(on, kernel, blocks, count, scan, totals.get(), scan_pass::first);
  launch(on, kernel, blocks, count, scan, totals.get(), scan_pass::second);
}

#else

template <class Count = device_count<>, class Scan>
void run_scan(const queue& on, const Count& count, const Scan& scan) {
  for_each_index(on, 1, [&](std::size_t /*index*/) {
    const std::size_t length = count.get();
    decltype(scan.read(0, false)) running{};
    for (std::size_t i = 0; i < length; ++i) {
      const auto own = scan.read(i, false);
      const auto before = running;
      running = i != 0 ? scan.combine(before, own) : own;
      scan.emit(i, own, is_detected<exclusive_scan_flag, Scan> ? before : running, length);
    }
    scan.finish(running, length);
  });
}

#endif

GPUCONTAINERS_DETAIL_END
