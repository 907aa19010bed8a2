// A reserved range of device addresses whose front is backed by pages.
#pragma once

#include <gpucontainers/memory/device_pool.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

namespace gpucontainers::detail {

class GPUCONTAINERS_DETAIL_SHARED mapped_range {
 public:
  /// On the current device. `first()` is null if there is no such address range to be had.
  explicit mapped_range(std::size_t limit)
      : device_(backend::current_device()),
        page_(backend::page_bytes(device_)),
        limit_(round_up(limit, page_)),
        first_(backend::try_reserve_addresses(limit_)) {
    if (first_ != nullptr) all_reserved += limit_;
  }
  mapped_range(const mapped_range&) = delete;
  mapped_range& operator=(const mapped_range&) = delete;
  /// No work may still use the pages.
  ~mapped_range() {
    if (first_ == nullptr) return;
    quietly([this] {
      shrink(0);
      backend::free_addresses(first_, limit_);
      all_reserved -= limit_;
    });
  }

  /// Whether `bytes` more addresses would leave the process an eighth of its 128 TiB.
  static bool has_room_for(std::size_t bytes) noexcept {
    return all_reserved + bytes <= std::size_t{112} << 40U;
  }

  [[nodiscard]] char* first() const noexcept { return first_; }
  [[nodiscard]] int device() const noexcept { return device_; }
  [[nodiscard]] bool can_hold(std::size_t bytes) const noexcept {
    return first_ != nullptr && bytes <= limit_;
  }

  /// Backs at least `bytes`, or changes nothing.
  bool try_grow(std::size_t bytes) {
    // A mapping goes back whole or not at all, so pieces double up to a limit: shrinking then
    // leaves less behind than it keeps.
    constexpr std::size_t largest_piece = std::size_t{256} << 20U;
    if (!can_hold(bytes)) return false;
    const std::scoped_lock lock(mutex_);
    rollback undo([this, before = mapped()] { unmap_beyond(before); });
    for (const std::size_t wanted = round_up(bytes, page_); mapped() < wanted;) {
      const std::size_t piece = (std::min)(
          {wanted - mapped(), (std::max)(mapped(), page_), round_up(largest_piece, page_)});
      if (ends_.size() == ends_.capacity()) ends_.reserve(2 * ends_.size() + 1);
      char* const start = first_ + mapped();
      if (!backend::try_map_pages(start, piece, device_)) return false;
      ends_.push_back(mapped() + piece);
      for (int user = 0; user < backend::device_count(); ++user) {
        if (user != device_ && !device_pool::of(device_).is_accessible_from(user)) continue;
        if (!backend::try_grant_pages(start, piece, user)) return false;
      }
    }
    undo.dismiss();
    return true;
  }

  /// Gives back the pieces that lie wholly beyond `bytes`. No work may still use them.
  void shrink(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    unmap_beyond(bytes);
  }

  /// Lets kernels on `peer` use what is mapped now. Any thread may call it.
  void grant(int peer) {
    const std::scoped_lock lock(mutex_);
    if (mapped() == 0 || backend::try_grant_pages(first_, mapped(), peer)) return;
    throw out_of_memory("device", mapped(), backend::free_device_bytes(), peer);
  }

 private:
  void unmap_beyond(std::size_t bytes) {
    while (!ends_.empty()) {
      const std::size_t start = ends_.size() > 1 ? ends_[ends_.size() - 2] : 0;
      if (start < bytes) return;
      backend::unmap_pages(first_ + start, ends_.back() - start);
      ends_.pop_back();
    }
  }

  [[nodiscard]] std::size_t mapped() const noexcept { return ends_.empty() ? 0 : ends_.back(); }

  static inline std::atomic<std::size_t> all_reserved{0};

  int device_;
  std::size_t page_;
  std::size_t limit_;
  char* first_;
  std::vector<std::size_t> ends_;
  std::mutex mutex_;
};

}  // namespace gpucontainers::detail
