// Large fills without a kernel, at nearly a memset's rate.
#pragma once

#include <gpucontainers/runtime/detail/call.hpp>
#include <gpucontainers/runtime/detail/thresholds.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <numeric>

namespace gpucontainers::detail {

#if GPUCONTAINERS_CUDA_BACKEND

/// A few MiB that are mapped many times in a row. A long copy from there reads only the L2 cache,
/// where short copies from a plain block would spend half their time starting and ending. It is
/// made on first use and kept.
class GPUCONTAINERS_DETAIL_SHARED fill_window {
 public:
  /// Calls `seed(first, bytes)` to fill the pages, then queues the copies. False where values of
  /// that size do not tile them, or the window is not to be had at once.
  template <class Seed>
  static bool try_fill(const queue& on, char* to, std::size_t size, std::size_t total,
                       const Seed& seed) {
    const std::size_t bytes = std::lcm(size, page);
    if (total < threshold::window_fill_bytes || bytes > 3 * page ||
        backend::is_capturing(on.handle))
      return false;
    static auto* const windows = new fill_window[2 * std::size_t(backend::device_count())];
    fill_window& self = windows[2 * backend::current_device() + (bytes == page ? 0 : 1)];
    if (self.is_claimed_.exchange(true, std::memory_order_acquire)) return false;
    const rollback give_up([&] { self.is_claimed_.store(false, std::memory_order_release); });
    const unsigned long long stream_id = backend::stream_id(on.handle);
    if ((stream_id != self.stream_id_ && !self.last_use_.is_done()) || !self.try_map(bytes)) {
      return false;
    }
    self.stream_id_ = stream_id;
    const rollback mark([&] {
      if (!quietly([&] { self.last_use_.record(on.stream()); })) backend::synchronize(on.handle);
    });
    seed(self.first_, bytes);
    for (std::size_t done = 0; done < total; done += times * bytes) {
      backend::copy(to + done, self.first_, (std::min)(times * bytes, total - done), on.handle);
    }
    return true;
  }

 private:
  static constexpr std::size_t page = 2 * threshold::mebibyte;
  static constexpr std::size_t times = 32;

  /// A device that cannot is asked only once.
  bool try_map(std::size_t bytes) noexcept {
    if (std::exchange(has_tried_, true)) return first_ != nullptr;
    quietly([&] {
      const int device = backend::current_device();
      if (page % backend::page_bytes(device) != 0) return;
      char* const first = backend::try_reserve_addresses(times * bytes);
      if (first == nullptr) return;
      rollback unreserve([&] { backend::free_addresses(first, times * bytes); });
      if (!backend::try_map_pages(first, bytes, device, times)) return;
      rollback unmap([&] {
        for (std::size_t i = 0; i < times; ++i) backend::unmap_pages(first + i * bytes, bytes);
      });
      if (!backend::try_grant_pages(first, times * bytes, device)) return;
      unmap.dismiss();
      unreserve.dismiss();
      first_ = first;
    });
    return first_ != nullptr;
  }

  std::atomic<bool> is_claimed_{false};
  bool has_tried_ = false;
  char* first_ = nullptr;
  unsigned long long stream_id_ = 0;
  event last_use_{no_timing};
};

#endif

}  // namespace gpucontainers::detail
