// A reduction whose result stays on the device.
#pragma once

#include <gpucontainers/algorithm/detail/device_count.hpp>
#include <gpucontainers/algorithm/detail/fold.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/algorithm/detail/reduce_kernel.hpp>
#endif

#include <cstddef>

namespace gpucontainers::detail {

/// Where a result goes, and the overflow of its sources if it has a place for one.
template <class T>
struct scalar_output {
  T* value;
  overflow_slot* overflow = nullptr;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(const T& result, const device_count& sources) const {
    *value = result;
    if (overflow != nullptr) overflow->note(sources.loss());
  }
};

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

/// With no wait to end it, a call cannot hold a tally. So a launch of several blocks leaves their
/// totals, and a second of one block, which is told of those `earlier_blocks`, combines them.
template <class Reduction, class T>
__global__ void __launch_bounds__(threads_per_block)
    reduce_into_kernel(device_count limit, Reduction reduction,
                       typename Reduction::room_type* partials, unsigned earlier_blocks,
                       scalar_output<T> result) {
  const std::size_t count = limit.get();
  if (std::size_t{blockIdx.x} * threads_per_block >= count) {
    if (gridDim.x == 1 && threadIdx.x == 0) result.put(reduction.of_nothing(), limit);
    return;
  }
  const block_reducer<Reduction> reducer(reduction, partials);
  const std::size_t with_elements = (count - 1) / threads_per_block + 1;
  const auto total = earlier_blocks == 0
                         ? reducer.of_elements(count)
                         : reducer.of_partials((::min)(with_elements, std::size_t{earlier_blocks}));
  if (threadIdx.x != 0) return;
  if (gridDim.x == 1) {
    result.put(reduction.finish(total), limit);
  } else {
    reducer.leave(total);
  }
}

template <class Reduction, class T>
void reduce_on_device(const queue& on, const device_count& count, const Reduction& reduction,
                      const scalar_output<T>& result) {
  constexpr auto kernel = reduce_into_kernel<Reduction, T>;
  const auto blocks = static_cast<unsigned>(reducing_blocks(kernel, count.most));
  const device_scratch<typename Reduction::room_type> partials(on, blocks > 1 ? blocks : 0);
  launch(on, kernel, blocks, count, reduction, partials.get(), 0U, result);
  if (blocks > 1) launch(on, kernel, 1, count, reduction, partials.get(), blocks, result);
}

#else

template <class Reduction, class T>
void reduce_on_device(const queue& on, const device_count& count, const Reduction& reduction,
                      const scalar_output<T>& result) {
  for_each_index(on, 1, [&](std::size_t /*index*/) {
    const std::size_t length = count.get();
    result.put(length == 0 ? reduction.of_nothing()
                           : reduction.finish(total_by_halves(reduction, 0, length)),
               count);
  });
}

template <class Reduction, class Result = typename Reduction::result_type>
Result reduce_to_host(const queue& on, std::size_t count, const Reduction& reduction) {
  Result result{};
  reduce_on_device(on, {count}, reduction, scalar_output<Result>{&result});
  return result;
}

#endif

}  // namespace gpucontainers::detail
