// One block's work on a tile of a `keyed_scan`. Any other scan writes every element, but this one
// only the runs. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/look_back.hpp>
#include <gpucontainers/detail/kernels/selection_scans.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/util_type.cuh>
#include <new>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// The shared memory that an element takes.
template <class Key, class Total>
inline constexpr std::size_t keyed_element_bytes = sizeof(Key) + sizeof(Total) + 2;

/// Each warp copies its part of the tile to shared memory, where each lane reduces a stretch of
/// neighbouring elements. Between `reduce` and `write`, the caller finds what lies before the warp.
template <class Scan>
class keyed_tile {
 public:
  using state = decltype(std::declval<const Scan&>().read(0));
  using key = typename Scan::key_type;
  using total = decltype(state::total);
  /// A lane has one bit of a word for each of its elements.
  static constexpr unsigned per_thread =
      (std::min)(threshold::scanned_per_thread(keyed_element_bytes<key, total>), 31U);
  static constexpr unsigned size = per_thread * threads_per_block;

  /// It starts at element `first`, and is cut short at `last`.
  __device__ keyed_tile(const Scan& scan, std::size_t first, std::size_t last)
      : scan_(scan),
        first_(first + std::size_t{threadIdx.x / warp::size} * warp_elements),
        tile_elements_(static_cast<unsigned>((::min)(last - first, std::size_t{size}))),
        size_(static_cast<unsigned>(
            (::min)(last - (::min)(last, first_), std::size_t{warp_elements}))) {}

  [[nodiscard]] __device__ unsigned busy_warps() const {
    return (tile_elements_ + warp_elements - 1) / warp_elements;
  }

  /// One lane of each busy warp calls `leave(the warp's state)`.
  template <class Leave>
  __device__ void reduce(const Leave& leave) {
    if (size_ == 0) return;
    size_ == warp_elements ? reduce_part<true>() : reduce_part<false>();
    if (warp::lane() + 1 == busy_lanes()) leave(so_far_);
  }

  /// `with_earlier_warps(partial)` adds what lies before this warp. Calls `start_run(number, key,
  /// total of the run before)` for each run that starts here.
  template <class WithEarlierWarps, class StartRun>
  __device__ void write(const WithEarlierWarps& with_earlier_warps,
                        const StartRun& start_run) const {
    if (size_ == 0) return;
    const unsigned stretch = warp::lane() * per_thread;
    partial_total<state> before{warp::shuffle(so_far_, warp::lane() - 1), warp::lane() != 0};
    if (warp::lane() < busy_lanes()) before = with_earlier_warps(before);
    const std::size_t first_run = warp::shuffle(before.exists ? before.value.runs : 0, 0);
    const auto runs_so_far = static_cast<unsigned>(so_far_.runs);
    if (starts_ != 0 && before.exists) {
      const auto k = static_cast<unsigned>(__ffs(static_cast<int>(starts_)) - 1);
      total& ended = part().totals[stretch + k];
      ended = k == 0 ? before.value.total : add(before.value.total, ended);
    }
    for (unsigned left = starts_; left != 0; left &= left - 1) {
      part().starts[runs_so_far - __popc(left)] =
          static_cast<std::uint16_t>(stretch + __ffs(static_cast<int>(left)) - 1);
    }
    const unsigned runs = warp::shuffle(runs_so_far, busy_lanes() - 1);
    __syncwarp();
    for (unsigned run = warp::lane(); run < runs; run += warp::size) {
      const unsigned place = part().starts[run];
      start_run(first_run + run, part().keys[1 + place], part().totals[place]);
    }
  }

 private:
  static constexpr unsigned warp_elements = per_thread * warp::size;

  struct warp_part {
    /// Behind the key that comes before the part.
    key keys[1 + warp_elements];
    /// The values. Where a run starts, the total of the run before takes that value's place.
    total totals[warp_elements];
    /// The places at which runs start.
    std::uint16_t starts[warp_elements];
  };

  __device__ static warp_part& part() {
    __shared__ cub::Uninitialized<warp_part> parts[threads_per_block / warp::size];
    return parts[threadIdx.x / warp::size].Alias();
  }

  [[nodiscard]] __device__ unsigned busy_lanes() const {
    return (size_ + per_thread - 1) / per_thread;
  }

  /// Lanes beyond the end read the last element again, so that no branch lies between the loads.
  template <bool IsFull>
  __device__ void load() const {
    const auto& keys = scan_.is_start.first;
    const std::size_t own = first_ + (IsFull ? warp::lane() : 0);
    const key before = detail::value_at(keys, first_ != 0 ? first_ - 1 : 0);
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      const unsigned place = k * warp::size + warp::lane();
      const std::size_t i = own + (IsFull ? k * warp::size : (::min)(place, size_ - 1));
      ::new (static_cast<void*>(part().keys + 1 + place)) key(detail::value_at(keys, i));
      ::new (static_cast<void*>(part().totals + place))
          total(scan_.op.total_of(detail::value_at(scan_.values, i)));
    }
    if (warp::lane() == 0) ::new (static_cast<void*>(part().keys)) key(before);
    __syncwarp();
  }

  template <bool IsFull>
  __device__ void reduce_part() {
    const unsigned lanes = IsFull ? warp::size : busy_lanes();
    load<IsFull>();
    if (warp::lane() < lanes) so_far_ = reduce_stretch<IsFull>();
    so_far_ = detail::scan_lanes(scan_, so_far_, lanes);
  }

  [[nodiscard]] __device__ total add(const total& earlier, const total& later) const {
    return static_cast<total>(scan_.op(earlier, later));
  }

  /// Finds the starts in this lane's stretch. The total that it leaves at the first of them still
  /// lacks what lies before the stretch.
  template <bool IsFull>
  __device__ state reduce_stretch() {
    const unsigned stretch = warp::lane() * per_thread;
    total sum = part().totals[stretch];
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
      if (!IsFull && k != 0 && stretch + k >= size_) break;
      key before = part().keys[stretch + k];
      key own = part().keys[stretch + k + 1];
      const bool is_first = k == 0 && first_ + stretch == 0;
      const bool starts = is_first || !scan_.is_start.are_same(before, own);
      starts_ |= starts ? 1U << k : 0;
      if (k == 0) continue;
      const total value = part().totals[stretch + k];
      if (starts) part().totals[stretch + k] = sum;
      sum = starts ? value : add(sum, value);
    }
    return {static_cast<std::size_t>(__popc(starts_)), sum};
  }

  const Scan& scan_;
  /// Where this warp's part starts in the whole range.
  std::size_t first_;
  unsigned tile_elements_;
  /// Of this warp's part.
  unsigned size_;
  /// A bit for each element of this lane's stretch that starts a run.
  unsigned starts_ = 0;
  /// Of this warp's elements, up to the end of that stretch.
  state so_far_{};
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
