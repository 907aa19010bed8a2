// Loops whose length may be known only to the device. Their time follows that count, and not the
// most that it could be.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/kernels/pairwise.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
template <class Count, class Body>
__global__ void __launch_bounds__(threads_per_block) for_each_below_kernel(Count limit, Body body) {
  const std::size_t count = limit.get();
  const std::size_t stride = std::size_t{gridDim.x} * threads_per_block;
  for (std::size_t i = std::size_t{blockIdx.x} * threads_per_block + threadIdx.x; i < count;
       i += stride) {
    body(i);
  }
}

template <class Count, class Read, class Output, std::size_t... Step>
__device__ void write_in_batches(const Count& limit, const Read& read, const Output& to,
                                 std::index_sequence<Step...> /*steps*/) {
  constexpr std::size_t batch = sizeof...(Step);
  const std::size_t count = limit.get();
  const std::size_t stride = std::size_t{gridDim.x} * threads_per_block;
  const std::size_t thread = std::size_t{blockIdx.x} * threads_per_block + threadIdx.x;
  if (thread == 0) to.set_size(count);
  std::size_t batched = 0;
  if constexpr (batch > 1) {
    if (count >= batch * threshold::filling_threads)
      batched = count - count % (batch * threads_per_block);
    for (std::size_t i = (thread - threadIdx.x) * batch + threadIdx.x; i < batched;
         i += batch * stride) {
      // No load may pass a store that could alias it, so all the loads come first.
      const decltype(read(i)) values[] = {read(i + Step * threads_per_block)...};
      (to.put(i + Step * threads_per_block, values[Step]), ...);
    }
  }
#pragma unroll 1
  for (std::size_t i = batched + thread; i < count; i += stride) to.put(i, read(i));
}

template <class Count, class Read, class Output>
__global__ void __launch_bounds__(threads_per_block)
    write_below_kernel(Count limit, Read read, Output to) {
  detail::write_in_batches(limit, read, to,
                           std::make_index_sequence<reads_in_flight<Read::read_bytes>>());
}
#endif

/// Queues `body(i)` for each `i` below the count, in any order.
template <class Count = device_count<>, class Body>
void for_each_below(const bound_stream& on, const Count& count, const Body& body) {
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  if (count.most == 0) return;
  constexpr auto kernel = for_each_below_kernel<Count, Body>;
  detail::launch(on, kernel,
                 detail::resident_blocks(kernel, detail::divide_up(count.most, threads_per_block)),
                 count, body);
#else
  detail::for_each_index(on, count.get(), body);
#endif
}

/// Queues `to.put(i, read(i))` for each `i` below the count, and `to.set_size(count)`. `read` says
/// in `read_bytes` how much it loads.
template <class Count = device_count<>, class Read, class Output>
void write_below(const bound_stream& on, const Count& count, const Read& read, const Output& to) {
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  constexpr auto kernel = write_below_kernel<Count, Read, Output>;
  const std::size_t wanted =
      std::max<std::size_t>(detail::divide_up(count.most, threads_per_block), 1);
  detail::launch(on, kernel, detail::resident_blocks(kernel, wanted), count, read, to);
#else
  const std::size_t length = count.get();
  detail::for_each_index(on, length, [&](std::size_t i) { to.put(i, read(i)); });
  to.set_size(length);
#endif
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD

/// The output that assigns to a range whose size is fixed.
template <class It>
struct range_output {
  It first;

  template <class Value>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(std::size_t index, const Value& value) const {
    constexpr bool fits =
        std::is_assignable_v<reference_of<It>,
                             decltype(detail::argument_for<value_type_of<It>>(value))>;
    static_assert(fits,
                  "gpucontainers: the destination cannot hold these elements; a gc::zip of ranges, "
                  "or a tuple, gives a row of columns");
    if constexpr (fits)
      *(first + static_cast<difference_of<It>>(index)) =
          detail::argument_for<value_type_of<It>>(value);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void set_size(std::size_t /*count*/) {}
};

GPUCONTAINERS_DETAIL_END
