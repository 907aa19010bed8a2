// A large `keyed_scan` in three launches, none of whose blocks waits for another. Only for nvcc.
//
// In one pass, a tile spends longer waiting for those before it than reading. So here each block
// takes one long *span*. The first launch counts the runs that start in each, which tells the
// second where to write. That leaves only the runs that cross from span to span, for a scan of the
// spans.
#pragma once

#include <gpucontainers/detail/kernels/keyed_tile.hpp>
#include <gpucontainers/detail/kernels/pairwise.hpp>
#include <gpucontainers/detail/kernels/scan.hpp>

#include <cstddef>
#include <cub/block/block_reduce.cuh>
#include <new>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// The elements of one of so many spans. The last few may have none.
struct keyed_span {
  __device__ keyed_span(std::size_t count, std::size_t number, std::size_t spans) {
    const std::size_t length = round_up(divide_up(count, spans), threads_per_block);
    first = (::min)(count, number * length);
    last = (::min)(count, first + length);
  }

  std::size_t first;
  std::size_t last;
};

/// What a block leaves for the scan of the spans.
template <class Value>
struct span_ends {
  /// The total of the elements ahead of the first run that starts in the span.
  partial_storage<Value> head;
  /// The total of those from the start of its last run, or of all if none starts in it.
  partial_storage<Value> tail;
};

/// The first thread gets the sum.
template <class Number>
__device__ Number sum_in_block(Number own) {
  using block_reduce = cub::BlockReduce<Number, threads_per_block>;
  __shared__ typename block_reduce::TempStorage shared;
  return block_reduce(shared).Sum(own);
}

template <class Count, class Starts>
__global__ void __launch_bounds__(threads_per_block)
    count_runs_kernel(Count limit, Starts is_start, std::size_t* runs) {
  constexpr std::size_t key_bytes = sizeof(value_type_of<decltype(is_start.first)>);
  constexpr std::size_t in_flight = reads_in_flight<(key_bytes + 1) / 2>;
  constexpr std::size_t batch = in_flight * threads_per_block;
  const keyed_span span(limit.get(), blockIdx.x, gridDim.x);
  const std::size_t first = (::max)(span.first, std::size_t{1});
  std::size_t found = threadIdx.x == 0 && span.first == 0 && span.last != 0 ? 1 : 0;
  // Backwards, so that the keys which the next launch reads first are still in the cache.
  std::size_t last = span.last;
  for (; last >= first + batch; last -= batch) {
#pragma unroll
    for (std::size_t k = 0; k < batch; k += threads_per_block)
      found += is_start.differs_from_previous(last - batch + k + threadIdx.x) ? 1 : 0;
  }
  if (last > first) {
    // Threads beyond the end compare the last key again, so that no branch lies between the loads.
#pragma unroll
    for (std::size_t k = 0; k < batch; k += threads_per_block) {
      const std::size_t i = first + k + threadIdx.x;
      found += is_start.differs_from_previous((::min)(i, last - 1)) && i < last ? 1 : 0;
    }
  }
  found = detail::sum_in_block(found);
  if (threadIdx.x == 0) runs[blockIdx.x] = found;
}

template <class Count, class Scan>
__global__ void __launch_bounds__(threads_per_block,
                                  resident_scan_blocks<typename Scan::storage_type>)
    reduce_spans_kernel(Count limit, Scan scan, const std::size_t* runs,
                        span_ends<typename Scan::value_type>* ends) {
  using tile_type = keyed_tile<Scan>;
  using state = typename tile_type::state;
  using total = typename tile_type::total;
  using partial = partial_total<state>;
  const keyed_span span(limit.get(), blockIdx.x, gridDim.x);
  if (span.first == span.last) return;

  __shared__ std::size_t first_run;
  std::size_t earlier_runs = 0;
  for (unsigned i = threadIdx.x; i < blockIdx.x; i += threads_per_block) earlier_runs += runs[i];
  earlier_runs = detail::sum_in_block(earlier_runs);
  if (threadIdx.x == 0) first_run = earlier_runs;
  const auto start_run = [&](std::size_t run, const auto& key, const total& ended) {
    if (run != 0) return scan.start_run(first_run + run, key, ended);
    scan.keys_to.put(first_run, key);
    ::new (static_cast<void*>(&ends[blockIdx.x].head)) total(ended);
  };

  // Tiles take turns at the two rows, so that one barrier for each is enough.
  constexpr unsigned warps = threads_per_block / warp::size;
  __shared__ cub::Uninitialized<state> of_warp[2][warps];
  const unsigned own_warp = threadIdx.x / warp::size;
  partial so_far{};
  unsigned row = 0;
  for (std::size_t first = span.first; first < span.last; first += tile_type::size, row ^= 1U) {
    tile_type tile(scan, first, span.last);
    tile.reduce([&](const state& all) { ::new (&of_warp[row][own_warp]) state(all); });
    __syncthreads();
    partial before_warp = so_far;
    state sum = of_warp[row][0].Alias();
    if (so_far.exists) sum = scan.combine(so_far.value, sum);
#pragma unroll
    for (unsigned each = 1; each < warps; ++each) {
      if (each == own_warp) before_warp = {sum, true};
      if (each < tile.busy_warps()) sum = scan.combine(sum, of_warp[row][each].Alias());
    }
    so_far = {sum, true};
    tile.write(
        [&](const partial& before) {
          return before_warp.exists ? before.after(before_warp.value, scan) : before;
        },
        start_run);
    __syncwarp();
  }
  if (threadIdx.x == 0)
    ::new (static_cast<void*>(&ends[blockIdx.x].tail)) total(so_far.value.total);
}

/// The number of spans that have elements.
template <class Count>
struct span_count {
  [[nodiscard]] __device__ std::size_t get() const {
    const std::size_t count = elements.get();
    return count != 0 ? divide_up(count, keyed_span(count, 0, most).last) : 0;
  }

  Count elements;
  std::size_t most;
};

/// The scan of the spans, which writes the total of the run that ends first in each.
template <class Count, class Scan>
struct span_scan {
  using storage_type = typename Scan::storage_type;

  span_count<Count> spans;
  Scan scan;
  const std::size_t* runs;
  const span_ends<typename Scan::value_type>* ends;

  [[nodiscard]] __device__ auto read(std::size_t i) const {
    using state = decltype(scan.read(0));
    return state{runs[i], reinterpret_cast<const decltype(state::total)&>(ends[i].tail)};
  }
  template <class State>
  [[nodiscard]] __device__ State combine(const State& a, const State& b) const {
    return scan.combine(a, b);
  }
  template <class State>
  __device__ void write(std::size_t i, const State& before, const State& so_far) const {
    if (i == 0 || so_far.runs == before.runs) return;
    const State head{0, reinterpret_cast<const decltype(State::total)&>(ends[i].head)};
    const bool has_head = !scan.is_start(keyed_span(spans.elements.get(), i, spans.most).first);
    scan.end_run(before.runs - 1, has_head ? combine(before, head).total : before.total);
  }
  template <class State>
  __device__ void finish(const State& all, std::size_t count) const {
    scan.finish(all, count);
  }
};

/// No output may lie over an input.
template <class Count, class Scan>
void scan_by_spans(const bound_stream& on, const Count& count, const Scan& scan) {
  constexpr auto kernel = reduce_spans_kernel<Count, Scan>;
  const std::size_t spans =
      detail::resident_blocks(kernel, detail::divide_up(count.most, threads_per_block));
  const device_scratch<std::size_t> runs(on, spans);
  const device_scratch<span_ends<typename Scan::value_type>> ends(on, spans);
  detail::launch(on, count_runs_kernel<Count, decltype(scan.is_start)>, spans, count, scan.is_start,
                 runs.get());
  detail::launch(on, kernel, spans, count, scan, static_cast<const std::size_t*>(runs.get()),
                 ends.get());
  const span_count<Count> used{count, spans};
  detail::run_scan(on, used, span_scan<Count, Scan>{used, scan, runs.get(), ends.get()});
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
