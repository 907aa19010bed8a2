// An inclusive scan whose length the host need not know, as it must for CUB's.
//
// Each block takes one chunk of the elements. A first launch finds the chunks' totals, and a second
// scans each chunk from the total of those before it. A scan has a `state`, whose value-initialised
// form is the identity; `read(i, is_second_pass)`; an associative `combine(a, b)`;
// `emit(i, own, inclusive, count)`; and `finish(total)`, which one thread calls.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <cstddef>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <cub/block/block_scan.cuh>
#endif

GPUCONTAINERS_DETAIL_BEGIN

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

template <class Scan>
__global__ void __launch_bounds__(threads_per_block)
    chunked_scan_kernel(device_count limit, Scan scan, typename Scan::state* totals,
                        bool is_second_pass) {
  using state = typename Scan::state;
  using block_scan = cub::BlockScan<state, threads_per_block, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr std::size_t tile = threshold::scan_tile_elements;
  constexpr unsigned per_thread = tile / threads_per_block;
  __shared__ typename block_scan::TempStorage shared;

  const std::size_t count = limit.get();
  const std::size_t chunk = (count + gridDim.x * tile - 1) / (gridDim.x * tile) * tile;
  const std::size_t first = blockIdx.x * chunk;
  if (first >= count && blockIdx.x != 0) return;
  const std::size_t last = (::min)(first + chunk, count);

  state carried{};
  // Gives what comes before this thread's `own`, and carries the whole block's on.
  const auto scan_threads = [&](const state& own) {
    const auto combine = [&](const state& a, const state& b) { return scan.combine(a, b); };
    state before;
    state of_block;
    // Given an initial value, CUB would combine it with a variable that it has not written.
    block_scan(shared).ExclusiveScan(own, before, combine, of_block);
    before = threadIdx.x == 0 ? carried : scan.combine(carried, before);
    carried = scan.combine(carried, of_block);
    __syncthreads();
    return before;
  };
  for (unsigned block = 0; is_second_pass && block < blockIdx.x; block += threads_per_block) {
    scan_threads(block + threadIdx.x < blockIdx.x ? totals[block + threadIdx.x] : state{});
  }
  for (std::size_t start = first; start < last; start += tile) {
    const std::size_t own_first = start + std::size_t{threadIdx.x} * per_thread;
    state items[per_thread];
    state own{};
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      items[k] = own_first + k < last ? scan.read(own_first + k, is_second_pass) : state{};
    }
#pragma unroll
    for (const state& item : items) own = scan.combine(own, item);
    state running = scan_threads(own);
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      if (!is_second_pass || own_first + k >= last) continue;
      running = scan.combine(running, items[k]);
      scan.emit(own_first + k, items[k], running, count);
    }
  }
  if (threadIdx.x != 0) return;
  if (!is_second_pass) {
    totals[blockIdx.x] = carried;
  } else if (last == count) {
    scan.finish(carried);
  }
}

template <class Scan>
void run_scan(const queue& on, const device_count& count, const Scan& scan) {
  constexpr auto kernel = chunked_scan_kernel<Scan>;
  const std::size_t tiles = divide_up(count.most, threshold::scan_tile_elements);
  const std::size_t blocks = resident_blocks(kernel, std::max<std::size_t>(tiles, 1));
  const device_scratch<typename Scan::state> totals(on, blocks);
  launch(on, kernel, blocks, count, scan, totals.get(), false);
  launch(on, kernel, blocks, count, scan, totals.get(), true);
}

#else

template <class Scan>
void run_scan(const queue& on, const device_count& count, const Scan& scan) {
  for_each_index(on, 1, [&](std::size_t /*index*/) {
    typename Scan::state running{};
    for (std::size_t i = 0, length = count.get(); i < length; ++i) {
      const auto own = scan.read(i, false);
      running = scan.combine(running, own);
      scan.emit(i, own, running, length);
    }
    scan.finish(running);
  });
}

#endif

GPUCONTAINERS_DETAIL_END
