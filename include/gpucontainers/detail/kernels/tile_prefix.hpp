// How the warps of one block of a scan learn the total of all that lies before them. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/look_back.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>

#include <cstddef>
#include <cub/util_type.cuh>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Each warp that has elements leaves their total, and all then `meet`.
template <class Scan>
class tile_prefix {
 public:
  using state = decltype(std::declval<const Scan&>().read(0));

  using partial = partial_total<state>;

  __device__ tile_prefix(const Scan& scan, const tile_totals& totals, std::size_t tile)
      : scan_(scan), totals_(totals), tile_(tile) {}

  /// For one lane of the warp.
  __device__ static void leave_warp_total(const state& total) {
    shared().of_warp[warp_index()] = total;
  }

  /// Waits for the earlier tiles, and ends the scan if this is the last. The first thread gets the
  /// next tile that this block is to scan.
  [[nodiscard]] __device__ std::size_t meet(unsigned busy_warps, std::size_t count) const {
    __syncthreads();
    look_back(busy_warps);
    __syncthreads();
    const bool is_last = tile_ + 1 == totals_.tiles;
    std::size_t next = totals_.tiles;
    if (threadIdx.x == 0) {
      if (!is_last) next = totals_.take_tile();
      const state all = publish_groups(shared().of_warp[busy_warps - 1]);
      if (is_last) scan_.finish(all, count);
    }
    return next;
  }

  /// Adds what lies before the warp to the total before a run.
  [[nodiscard]] __device__ partial with_earlier_warps(partial before) const {
    if (warp_index() != 0) before = before.after(shared().of_warp[warp_index() - 1], scan_);
    for (unsigned level = 0; tile_ >> (level * tile_totals::level_bits) != 0; ++level) {
      if (tile_totals::rank(tile_, level) != 0)
        before = before.after(shared().of_level[level], scan_);
    }
    return before;
  }

  /// The first thread's `tile`.
  __device__ static std::size_t share(std::size_t tile) {
    if (threadIdx.x == 0) shared().next_tile = tile;
    __syncthreads();
    return shared().next_tile;
  }

 private:
  static constexpr unsigned warps = threads_per_block / warp::size;

  struct shared_state {
    state of_warp[warps];
    state of_level[warps];
    std::size_t next_tile;
  };

  __device__ static shared_state& shared() {
    __shared__ cub::Uninitialized<shared_state> storage;
    return storage.Alias();
  }
  __device__ static unsigned warp_index() { return threadIdx.x / warp::size; }

  /// Leaves the running totals of the warps, and each level's total, in shared memory. Each warp
  /// takes a level.
  __device__ void look_back(unsigned busy_warps) const {
    const unsigned level = warp_index();
    const bool is_publisher = level == 0 && warp::lane() + 1 == busy_warps;
    state own{};
    if (level == 0) {
      if (warp::lane() < busy_warps) own = shared().of_warp[warp::lane()];
      own = detail::scan_lanes(scan_, own, busy_warps);
      if (warp::lane() < busy_warps) shared().of_warp[warp::lane()] = own;
      if (is_publisher && tile_ + 1 != totals_.tiles) totals_.publish(tile_, 0, own);
    }
    if (tile_totals::rank(tile_, level) == 0) return;
    const auto before = totals_.template total_before<state>(scan_, tile_, level);
    if (warp::lane() == 0) shared().of_level[level] = before;
    // Were this left until the higher levels are known, each group would wait for the one before.
    if (is_publisher && tile_totals::rank(tile_, 0) + 1 == warp::size)
      totals_.publish(tile_, 1, scan_.combine(before, own));
  }

  /// Publishes the larger groups that end with this tile, and returns the total so far.
  [[nodiscard]] __device__ state publish_groups(state total) const {
    bool ends_group = true;
    for (unsigned level = 0; tile_ >> (level * tile_totals::level_bits) != 0; ++level) {
      const unsigned rank = tile_totals::rank(tile_, level);
      if (rank != 0) total = scan_.combine(shared().of_level[level], total);
      ends_group = ends_group && rank + 1 == warp::size;
      if (ends_group && level != 0) totals_.publish(tile_, level + 1, total);
    }
    return total;
  }

  const Scan& scan_;
  const tile_totals& totals_;
  std::size_t tile_;
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
