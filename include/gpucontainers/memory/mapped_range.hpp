// A reserved range of device addresses whose front is backed by pages.
#pragma once

#include <algorithm>
#include <cstddef>
#include <gpucontainers/runtime/device.hpp>
#include <vector>

namespace gpucontainers::detail {

class mapped_range {
 public:
  /// On the current device. `first()` is null if there is no such address range to be had.
  explicit mapped_range(std::size_t limit)
      : device_(backend::current_device()),
        page_(backend::page_bytes(device_)),
        limit_(round_up(limit, page_)),
        first_(backend::try_reserve_addresses(limit_)) {}
  mapped_range(const mapped_range&) = delete;
  mapped_range& operator=(const mapped_range&) = delete;
  /// No work may still use the pages.
  ~mapped_range() {
    if (first_ == nullptr) return;
    quietly([this] {
      shrink(0);
      backend::free_addresses(first_, limit_);
    });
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
    rollback undo([this, before = mapped()] { shrink(before); });
    for (const std::size_t wanted = round_up(bytes, page_); mapped() < wanted;) {
      const std::size_t piece =
          std::min({wanted - mapped(), std::max(mapped(), page_), round_up(largest_piece, page_)});
      if (ends_.size() == ends_.capacity()) ends_.reserve(2 * ends_.size() + 1);
      if (!backend::try_map_pages(first_ + mapped(), piece, device_)) return false;
      ends_.push_back(mapped() + piece);
    }
    undo.dismiss();
    return true;
  }

  /// Gives back the pieces that lie wholly beyond `bytes`. No work may still use them.
  void shrink(std::size_t bytes) {
    while (!ends_.empty()) {
      const std::size_t start = ends_.size() > 1 ? ends_[ends_.size() - 2] : 0;
      if (start < bytes) return;
      backend::unmap_pages(first_ + start, ends_.back() - start);
      ends_.pop_back();
    }
  }

 private:
  [[nodiscard]] std::size_t mapped() const noexcept { return ends_.empty() ? 0 : ends_.back(); }

  int device_;
  std::size_t page_;
  std::size_t limit_;
  char* first_;
  std::vector<std::size_t> ends_;
};

}  // namespace gpucontainers::detail
