// Finding the first index that passes a test, in one launch that stops early. Only for nvcc.
//
// A test is called as `test(i)`, and says in `read_bytes` how much that loads.
#pragma once

#include <gpucontainers/detail/kernels/pairwise.hpp>
#include <gpucontainers/detail/kernels/result_slot.hpp>

#include <climits>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// The blocks take tiles in rising order, and each stops at a hit of its own or behind another's.
/// `best` holds the complement of the lowest hit, so that zero stands for none. A tile has an
/// element for each thread, or as many as it keeps in flight.
template <class Test>
__global__ void __launch_bounds__(threads_per_block)
    search_kernel(std::size_t count, unsigned tile, Test test, counters_ref counters,
                  std::size_t* result) {
  constexpr unsigned per_thread = reads_in_flight<Test::read_bytes>;
  __shared__ unsigned first_hit;
  launch_counters& shared = counters.get();
  if (threadIdx.x == 0) first_hit = UINT_MAX;

  std::size_t start = std::size_t{blockIdx.x} * tile;
  for (; start < count; start += std::size_t{gridDim.x} * tile) {
    const bool is_beaten =
        threadIdx.x == 0 && ~*static_cast<volatile unsigned long long*>(&shared.best) < start;
    unsigned hit = UINT_MAX;
    if (tile == per_thread * threads_per_block && count - start >= tile) {
#pragma unroll
      for (unsigned k = per_thread; k-- > 0;) {
        const unsigned offset = k * threads_per_block + threadIdx.x;
        hit = test(start + offset) ? offset : hit;
      }
    } else {
#pragma unroll 1
      for (unsigned offset = threadIdx.x; offset < tile && start + offset < count;
           offset += threads_per_block) {
        hit = test(start + offset) ? (::min)(offset, hit) : hit;
      }
    }
    if (__syncthreads_or(hit != UINT_MAX || is_beaten) != 0) {
      if (hit != UINT_MAX) atomicMin(&first_hit, hit);
      break;
    }
  }
  __syncthreads();

  if (threadIdx.x != 0) return;
  if (first_hit != UINT_MAX) atomicMax(&shared.best, ~(start + first_hit));
  if (shared.arrives_last(gridDim.x))
    *result = (::min)(std::size_t{~atomicExch(&shared.best, 0)}, count);
}

/// The first index below `count` that passes, or `count`. Waits for the stream unless that is zero.
template <class Test>
std::size_t search_to_host(const bound_stream& on, std::size_t count, const Test& test) {
  if (count == 0) return 0;
  result_slot<std::size_t> slot(on);
  constexpr unsigned in_flight = reads_in_flight<Test::read_bytes>;
  const unsigned tile =
      threads_per_block * (count < in_flight * threshold::filling_threads ? 1 : in_flight);
  detail::launch(on, search_kernel<Test>,
                 detail::resident_blocks(search_kernel<Test>, divide_up(count, tile)), count, tile,
                 test, slot.counters(), slot.get());
  return slot.read();
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
