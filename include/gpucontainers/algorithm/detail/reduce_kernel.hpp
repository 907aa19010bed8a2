// A whole reduction in one launch. Only for nvcc.
//
// A reduction has `read(i)`, `combine(a, b)` and `finish(total)`, which gives its `result_type`. A
// total fits in its `room_type`, and `read_bytes` says how much one read loads. `combine` must be
// associative and commutative, and needs no identity. The order of the steps depends on the count
// and the device alone, so a floating-point sum is the same on every run.
#pragma once

#include <gpucontainers/algorithm/detail/result_slot.hpp>

#include <algorithm>
#include <cstddef>
#include <cub/block/block_reduce.cuh>

namespace gpucontainers::detail {

/// How many reads a thread keeps in flight.
template <std::size_t ReadBytes>
inline constexpr unsigned reads_in_flight =
    static_cast<unsigned>(std::clamp<std::size_t>(32 / ReadBytes, 1, 8));

/// Room for one block's total: a `T`, or any number. Only device code can name the total's type,
/// since the host cannot ask what a `__device__` lambda returns.
template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) partial_room {
  char bytes[sizeof(T)];
};

/// Combines `read(i)` for each `i` below `count` that is `first + threadIdx.x` plus a multiple of
/// `stride`. `first` is below `count`, and each `i` is read once. Thread 0 gets the total.
template <unsigned InFlight, class Total, class Read, class Combine, class Shared>
__device__ Total reduce_in_block(std::size_t first, std::size_t stride, std::size_t count,
                                 const Read& read, const Combine& combine, Shared& shared) {
  std::size_t i = first + threadIdx.x;
  Total total{};
  Total values[InFlight];
  if (i < count) total = read(i);
  for (i += stride; i + (InFlight - 1) * stride < count; i += InFlight * stride) {
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) values[k] = read(i + k * stride);
#pragma unroll
    for (unsigned k = 0; k < InFlight; ++k) total = combine(total, values[k]);
  }
#pragma unroll
  for (unsigned k = 0; k + 1 < InFlight; ++k) {
    if (i + k * stride < count) values[k] = read(i + k * stride);
  }
#pragma unroll
  for (unsigned k = 0; k + 1 < InFlight; ++k) {
    if (i + k * stride < count) total = combine(total, values[k]);
  }
  const auto holders = static_cast<int>(min(count - first, std::size_t{threads_per_block}));
  return cub::BlockReduce<Total, threads_per_block>(shared).Reduce(total, combine, holders);
}

/// The last block to finish combines the totals of all.
template <class Reduction, class Result>
__global__ void __launch_bounds__(threads_per_block)
    reduce_kernel(std::size_t count, Reduction reduction, typename Reduction::room_type* partials,
                  tally_ref counters, Result* result) {
  using total_type = decltype(reduction.read(0));
  static_assert(sizeof(total_type) <= sizeof(*partials));
  __shared__ typename cub::BlockReduce<total_type, threads_per_block>::TempStorage shared;
  __shared__ bool is_last;
  const auto combine = [&](const total_type& a, const total_type& b) -> total_type {
    return reduction.combine(a, b);
  };
  total_type total = reduce_in_block<reads_in_flight<Reduction::read_bytes>, total_type>(
      std::size_t{blockIdx.x} * threads_per_block, std::size_t{gridDim.x} * threads_per_block,
      count, [&](std::size_t i) { return reduction.read(i); }, combine, shared);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) {
      ::new (static_cast<void*>(partials + blockIdx.x)) total_type(total);
      is_last = counters.get().arrives_last();
    }
    __syncthreads();
    if (!is_last) return;
    total = reduce_in_block<4, total_type>(
        0, threads_per_block, gridDim.x,
        [&](std::size_t block) { return *reinterpret_cast<const total_type*>(partials + block); },
        combine, shared);
  }
  if (threadIdx.x == 0) ::new (static_cast<void*>(result)) Result(reduction.finish(total));
}

template <class Kernel>
std::size_t reducing_blocks(Kernel kernel, std::size_t count) {
  if (count <= threshold::one_block_reduced_elements) return 1;
  return resident_blocks(kernel, divide_up(count, threshold::elements_per_reducing_block));
}

/// Reduces `count` elements, of which there is at least one. Waits for the stream.
template <class Reduction, class Result = typename Reduction::result_type>
Result reduce_to_host(const queue& on, std::size_t count, const Reduction& reduction) {
  result_slot<Result> slot(on);
  {
    constexpr auto kernel = reduce_kernel<Reduction, Result>;
    const std::size_t blocks = reducing_blocks(kernel, count);
    const device_scratch<typename Reduction::room_type> partials(on, blocks > 1 ? blocks : 0);
    launch(on, kernel, blocks, count, reduction, partials.get(), slot.counters(), slot.get());
  }
  return slot.read();
}

}  // namespace gpucontainers::detail
