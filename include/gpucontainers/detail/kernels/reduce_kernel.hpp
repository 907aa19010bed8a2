// Reducing a range to one value, for the host or on the device.
//
// A reduction has `read(i)`, `combine(a, b)` and `finish(total)`, which gives its `result_type`.
// Each block is given a `storage_type` for its total, and `read_bytes` says how much one read
// loads. `combine` must be associative and commutative, and needs no identity. The order of the
// steps depends on the count and the device alone, so a floating-point sum is the same on every
// run.
//
// One that runs a caller's function sets `may_be_costly`. One that sets `reads_packs` also has
// `elements()`, a pointer to small numbers, and `read_pack(values, i)`, the total of the 16 bytes
// of them that start at `i`. Only a `fold` sets `reads_grids`.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/kernels/fold.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/kernels/result_slot.hpp>
#include <gpucontainers/detail/kernels/warp.hpp>

#include <cub/warp/warp_reduce.cuh>
#endif

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Where a result goes, and the fault of its sources if it has a place for one.
template <class T>
struct scalar_output {
  T* value;
  fault_bytes* kept = nullptr;

  template <class Count>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(const T& result, const Count& sources) const {
    ::new (static_cast<void*>(value)) T(result);
    if (kept != nullptr) kept->set(sources.loss());
  }
};

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
/// The two halves of a reduction: the total of each block's elements, and that of those totals.
/// Thread 0 gets each.
template <class Reduction>
class block_reducer {
 public:
  using total_type = decltype(std::declval<const Reduction&>().read(0));
  using storage_type = typename Reduction::storage_type;
  __device__ block_reducer(const Reduction& reduction, storage_type* partials)
      : reduction_(reduction), partials_(reinterpret_cast<total_type*>(partials)) {}

  /// How many blocks take part: all, unless the totals are larger than the host could know.
  __device__ static unsigned blocks() {
    constexpr unsigned places = (sizeof(total_type) - 1) / sizeof(storage_type) + 1;
    return (::max)(gridDim.x / places, 1U);
  }

  /// This block must have at least one of the elements.
  [[nodiscard]] __device__ total_type of_elements(std::size_t count) const {
    const std::size_t first = std::size_t{blockIdx.x} * threads_per_block;
    const std::size_t stride = std::size_t{blocks()} * threads_per_block;
    return of_threads(of_own_elements(first + threadIdx.x, stride, count), count - first);
  }

  __device__ void leave(const total_type& total) const {
    ::new (static_cast<void*>(partials_ + blockIdx.x)) total_type(total);
  }

  [[nodiscard]] __device__ total_type of_partials(std::size_t count) const {
    const auto read = [&](std::size_t block) { return partials_[block]; };
    return of_threads(
        detail::reduce_in_thread<4, total_type>(threadIdx.x, threads_per_block, count, read, *this),
        count);
  }

  __device__ total_type operator()(const total_type& a, const total_type& b) const {
    return reduction_.combine(a, b);
  }

 private:
  [[nodiscard]] __device__ total_type of_own_elements(std::size_t thread, std::size_t stride,
                                                      std::size_t count) const {
    if constexpr (is_detected<packs_flag, Reduction>) {
      constexpr std::size_t length = pack_length<decltype(*reduction_.elements())>;
      if (count > (stride + 1) * length) return of_own_packs<length>(thread, stride, count);
    }
    // Each read in flight takes the registers of a total.
    constexpr std::size_t half_total = sizeof(total_type) / 2;
    constexpr unsigned in_flight =
        reads_in_flight<(Reduction::read_bytes > half_total ? Reduction::read_bytes : half_total)>;
    const auto read = [&](std::size_t i) { return reduction_.read(i); };
    if constexpr (is_detected<grids_flag, Reduction>) {
      if (!reduction_.terms.has_small_grids())
        return detail::reduce_in_thread<1, total_type>(thread, stride, count, read, *this);
      const auto terms = reduction_.terms.over_small_grids();
      return detail::reduce_in_thread<in_flight, total_type>(
          thread, stride, count, [&](std::size_t i) { return reduction_.total_of(terms(i)); },
          *this);
    } else {
      return detail::reduce_in_thread<in_flight, total_type>(thread, stride, count, read, *this);
    }
  }

  /// Each thread has a pack, and the first few take the elements that are left over. A
  /// floating-point sum must not depend on its address, so its packs start at the first element
  /// even if that is not aligned.
  template <std::size_t Length>
  [[nodiscard]] __device__ total_type of_own_packs(std::size_t thread, std::size_t stride,
                                                   std::size_t count) const {
    static constexpr bool keeps_order = std::is_floating_point_v<total_type>;
    static constexpr unsigned in_flight = Length > 4 ? 2 : 4;
    const auto* const elements = reduction_.elements();
    const std::size_t unaligned =
        (0 - reinterpret_cast<std::uintptr_t>(elements)) / sizeof(*elements) % Length;
    const std::size_t head = keeps_order ? 0 : unaligned;
    const std::size_t packs = (count - head) / Length;
    const auto reduce = [&](const auto& read) {
      const auto total =
          detail::reduce_in_thread<in_flight, total_type>(thread, stride, packs, read, *this);
      const std::size_t loose = thread + 1 > head ? thread + packs * Length : thread;
      return loose < count ? (*this)(total, reduction_.read(loose)) : total;
    };
    if constexpr (keeps_order) {
      if (unaligned != 0) {
        return reduce([&](std::size_t pack) {
          return reduction_.read_pack(elements + pack * Length, pack * Length);
        });
      }
    }
    return reduce([&](std::size_t pack) {
      const uint4 words = reinterpret_cast<const uint4*>(elements + head)[pack];
      remove_cvref_t<decltype(*elements)> values[Length];
      ::memcpy(values, &words, sizeof values);
      return reduction_.read_pack(values, head + pack * Length);
    });
  }

  /// The first `holders` threads have a total. CUB's `BlockReduce` would add the warps' totals in a
  /// chain, which can cost a floating-point sum another unit in its last place.
  [[nodiscard]] __device__ total_type of_threads(const total_type& own, std::size_t holders) const {
    using warp_reduce = cub::WarpReduce<total_type>;
    constexpr unsigned warps = threads_per_block / warp::size;
    __shared__ typename warp_reduce::TempStorage shared[warps];
    __shared__ cub::Uninitialized<total_type> of_warps[warps];
    const auto threads = static_cast<unsigned>((::min)(holders, std::size_t{threads_per_block}));
    const unsigned number = threadIdx.x / warp::size;
    const auto of_lanes = [&](const total_type& value, unsigned lanes) {
      return warp_reduce(shared[number])
          .Reduce(value, *this, static_cast<int>((::min)(lanes, warp::size)));
    };
    if (number * warp::size < threads) {
      const total_type total = of_lanes(own, threads - number * warp::size);
      if (warp::lane() == 0) ::new (static_cast<void*>(&of_warps[number])) total_type(total);
    }
    __syncthreads();
    if (number != 0) return own;
    const unsigned used = (threads + warp::size - 1) / warp::size;
    return of_lanes(of_warps[(::min)(warp::lane(), used - 1)].Alias(), used);
  }

  const Reduction& reduction_;
  total_type* partials_;
};

/// How the blocks' totals meet in a call that has no wait to end it, and so cannot hold counters: a
/// second launch, of one block, is told how many the first had.
struct earlier_launch {
  unsigned blocks;
};

/// With a `counters_ref` to meet at, the last block to finish combines the totals of all. The host
/// then knows the count, which is not zero.
template <class Count, class Reduction, class T, class Meeting>
__global__ void __launch_bounds__(threads_per_block)
    reduce_kernel(Count limit, Reduction reduction, typename Reduction::storage_type* partials,
                  Meeting meeting, scalar_output<T> result) {
  constexpr bool is_one_launch = std::is_same_v<Meeting, counters_ref>;
  const block_reducer<Reduction> reducer(reduction, partials);
  const unsigned blocks = reducer.blocks();
  if (blockIdx.x >= blocks) return;
  const std::size_t count = limit.get();
  std::size_t earlier_totals = 0;
  if constexpr (!is_one_launch) {
    if (std::size_t{blockIdx.x} * threads_per_block >= count) {
      if (blocks == 1 && threadIdx.x == 0) result.put(reduction.of_nothing(), limit);
      return;
    }
    earlier_totals = (::min)((count - 1) / threads_per_block + 1, std::size_t{meeting.blocks});
  }
  auto total =
      earlier_totals == 0 ? reducer.of_elements(count) : reducer.of_partials(earlier_totals);
  if (blocks > 1 && threadIdx.x == 0) reducer.leave(total);
  if constexpr (is_one_launch) {
    if (blocks > 1) {
      if (__syncthreads_or(threadIdx.x == 0 && meeting.get().arrives_last(blocks)) == 0) return;
      total = reducer.of_partials(blocks);
    }
  }
  if (threadIdx.x == 0 && (is_one_launch || blocks == 1))
    result.put(reduction.finish(total), limit);
}

template <class Reduction>
constexpr std::size_t blocks_to_reduce(std::size_t count) {
  if constexpr (is_detected<costly_flag, Reduction>) {
    return (std::max)(divide_up(count, threads_per_block), std::size_t{1});
  } else {
    return count <= threshold::one_block_reduced_elements
               ? 1
               : divide_up(count, threshold::elements_per_reducing_block);
  }
}

template <class Count, class Reduction, class T, class Meeting>
void launch_reduction(const bound_stream& on, const Count& count, const Reduction& reduction,
                      const Meeting& meeting, const scalar_output<T>& result) {
  constexpr auto kernel = reduce_kernel<Count, Reduction, T, Meeting>;
  const std::size_t blocks =
      detail::resident_blocks(kernel, detail::blocks_to_reduce<Reduction>(count.most));
  const device_scratch<typename Reduction::storage_type> partials(on, blocks > 1 ? blocks : 0);
  detail::launch(on, kernel, blocks, count, reduction, partials.get(), meeting, result);
  if constexpr (std::is_same_v<Meeting, earlier_launch>) {
    if (blocks == 1) return;
    detail::launch(on, kernel, 1, count, reduction, partials.get(),
                   earlier_launch{static_cast<unsigned>(blocks)}, result);
  }
}

/// Queues it. For no elements the result is `reduction.of_nothing()`.
template <class Count = device_count<>, class Reduction, class T>
void reduce_on_device(const bound_stream& on, const Count& count, const Reduction& reduction,
                      const scalar_output<T>& result) {
  detail::launch_reduction(on, count, reduction, earlier_launch{0}, result);
}

/// Reduces `count` elements, of which there is at least one. Waits for the stream.
template <class Reduction, class Result = typename Reduction::result_type>
Result reduce_to_host(const bound_stream& on, std::size_t count, const Reduction& reduction) {
  result_slot<Result> slot(on);
  detail::launch_reduction(on, device_count<>{count}, reduction, slot.counters(),
                           scalar_output<Result>{slot.get()});
  return slot.read();
}
#else
template <class Count = device_count<>, class Reduction, class T>
void reduce_on_device(const bound_stream& on, const Count& count, const Reduction& reduction,
                      const scalar_output<T>& result) {
  detail::for_each_index(on, 1, [&](std::size_t /*index*/) {
    const std::size_t length = count.get();
    result.put(length == 0 ? reduction.of_nothing()
                           : reduction.finish(detail::total_by_halves(reduction, 0, length)),
               count);
  });
}

template <class Reduction, class Result = typename Reduction::result_type>
Result reduce_to_host(const bound_stream& on, std::size_t count, const Reduction& reduction) {
  Result result{};
  detail::reduce_on_device(on, {count}, reduction, scalar_output<Result>{&result});
  return result;
}
#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
