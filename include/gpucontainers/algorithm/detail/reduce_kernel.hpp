// A whole reduction in one launch. Only for nvcc.
//
// A reduction has `read(i)`, `combine(a, b)` and `finish(total)`, which gives its `result_type`.
// Each block is given a `room_type` for its total, and `read_bytes` says how much one read loads.
// `combine` must be associative and commutative, and needs no identity. The order of the steps
// depends on the count and the device alone, so a floating-point sum is the same on every run.
#pragma once

#include <gpucontainers/algorithm/detail/fold.hpp>
#include <gpucontainers/algorithm/detail/result_slot.hpp>

#include <cstddef>
#include <cub/block/block_reduce.cuh>

namespace gpucontainers::detail {

/// The two halves of a reduction: the total of each block's elements, and that of those totals.
/// Thread 0 gets each.
template <class Reduction>
class block_reducer {
 public:
  using total_type = decltype(std::declval<const Reduction&>().read(0));
  using room_type = typename Reduction::room_type;
  __device__ block_reducer(const Reduction& reduction, room_type* partials)
      : reduction_(reduction), partials_(reinterpret_cast<total_type*>(partials)) {}

  /// How many blocks take part: all, unless the totals are larger than the host could know.
  __device__ static unsigned blocks() {
    constexpr unsigned rooms = (sizeof(total_type) - 1) / sizeof(room_type) + 1;
    return (::max)(gridDim.x / rooms, 1U);
  }

  /// This block must have at least one of the elements.
  [[nodiscard]] __device__ total_type of_elements(std::size_t count) const {
    return reduce<reads_in_flight<Reduction::read_bytes>>(
        std::size_t{blockIdx.x} * threads_per_block, std::size_t{blocks()} * threads_per_block,
        count, [&](std::size_t i) { return reduction_.read(i); });
  }

  __device__ void leave(const total_type& total) const {
    ::new (static_cast<void*>(partials_ + blockIdx.x)) total_type(total);
  }

  [[nodiscard]] __device__ total_type of_partials(std::size_t count) const {
    return reduce<4>(0, threads_per_block, count,
                     [&](std::size_t block) { return partials_[block]; });
  }

 private:
  template <unsigned InFlight, class Read>
  __device__ total_type reduce(std::size_t first, std::size_t stride, std::size_t count,
                               const Read& read) const {
    __shared__ typename cub::BlockReduce<total_type, threads_per_block>::TempStorage shared;
    const auto combine = [&](const total_type& a, const total_type& b) -> total_type {
      return reduction_.combine(a, b);
    };
    const total_type own =
        reduce_in_thread<InFlight, total_type>(first + threadIdx.x, stride, count, read, combine);
    const auto holders = static_cast<int>((::min)(count - first, std::size_t{threads_per_block}));
    return cub::BlockReduce<total_type, threads_per_block>(shared).Reduce(own, combine, holders);
  }

  const Reduction& reduction_;
  total_type* partials_;
};

/// The last block to finish combines the totals of all.
template <class Reduction, class Result>
__global__ void __launch_bounds__(threads_per_block)
    reduce_kernel(std::size_t count, Reduction reduction, typename Reduction::room_type* partials,
                  tally_ref counters, Result* result) {
  __shared__ bool is_last;
  const block_reducer<Reduction> reducer(reduction, partials);
  const unsigned blocks = reducer.blocks();
  if (blockIdx.x >= blocks) return;
  auto total = reducer.of_elements(count);
  if (blocks > 1) {
    if (threadIdx.x == 0) {
      reducer.leave(total);
      is_last = counters.get().arrives_last(blocks);
    }
    __syncthreads();
    if (!is_last) return;
    total = reducer.of_partials(blocks);
  }
  if (threadIdx.x == 0) ::new (static_cast<void*>(result)) Result(reduction.finish(total));
}

/// Static for the reason given at `launch`.
template <class Kernel>
static std::size_t reducing_blocks(Kernel kernel, std::size_t count) {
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
