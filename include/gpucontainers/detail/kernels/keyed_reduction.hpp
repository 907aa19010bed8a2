// Choosing how to run a `keyed_scan`.
#pragma once

#include <gpucontainers/detail/kernels/scan.hpp>
#include <gpucontainers/detail/kernels/selection_scans.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/kernels/keyed_spans.hpp>
#endif

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

/// Whether a `keyed_tile` fits in shared memory. The host knows only a bound on a total's size.
template <class Key, class Value>
inline constexpr bool has_keyed_tiles =
    is_simple_value<Key>&& std::is_trivially_destructible_v<Value>&&
        keyed_element_bytes<Key, partial_storage<Value>> <= threshold::scanned_bytes;

/// Takes a `keyed_tile` through the one pass of `scan_kernel`.
template <class Scan>
struct keyed_tile_scanner {
  using state = typename keyed_tile<Scan>::state;
  static constexpr unsigned tile_size = keyed_tile<Scan>::size;

  /// Returns the next tile that this block is to scan.
  __device__ std::size_t run() const {
    const tile_prefix<Scan> prefix(scan, totals, number);
    keyed_tile<Scan> tile(scan, number * tile_size, count);
    tile.reduce([&](const state& all) { prefix.leave_warp_total(all); });
    const std::size_t next = prefix.meet(tile.busy_warps(), count);
    tile.write([&](const auto& before) { return prefix.with_earlier_warps(before); },
               [&](const auto&... run) { scan.start_run(run...); });
    return prefix.share(next);
  }

  const Scan& scan;
  const tile_totals& totals;
  std::size_t number;
  std::size_t count;
};

/// If it `has_keyed_tiles`, the outputs may lie over the inputs, and `may_overlap()` must say so.
template <class Count = device_count<>, class Scan, class MayOverlap = std::false_type>
void run_keyed_scan(const bound_stream& on, const Count& count, const Scan& scan,
                    [[maybe_unused]] const MayOverlap& may_overlap = {}) {
  using key = typename Scan::key_type;
  using value = typename Scan::value_type;
  if constexpr (has_keyed_tiles<key, value>) {
    if (count.most >= threshold::spanned_bytes / (sizeof(key) + sizeof(value)) && !may_overlap())
      return detail::scan_by_spans(on, count, scan);
    constexpr unsigned per_thread =
        threshold::scanned_per_thread(keyed_element_bytes<key, partial_storage<value>>);
    detail::launch_scan<keyed_tile_scanner, per_thread>(on, count, scan);
  } else {
    detail::run_scan(on, count, scan);
  }
}

#else

template <class Count = device_count<>, class Scan>
void run_keyed_scan(const bound_stream& on, const Count& count, const Scan& scan) {
  detail::run_scan(on, count, scan);
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
