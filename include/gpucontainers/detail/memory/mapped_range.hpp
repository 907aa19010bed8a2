// A reserved range of device addresses whose front is backed by pages.
#pragma once

#include <gpucontainers/detail/memory/device_memory.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

class mapped_range : public block_record {
 public:
  /// On the current device. `first()` is null if there is no such address range to be had.
  explicit mapped_range(std::size_t limit)
      : block_record(block_source::mapped_pages),
        page_(backend::page_bytes(backend::current_device())),
        limit_(round_up(limit, page_)),
        first_(backend::try_reserve_addresses(limit_)) {
    address = first_;
    device = backend::current_device();
    if (first_ != nullptr) this_process().reserved_addresses += limit_;
  }
  mapped_range(const mapped_range&) = delete;
  mapped_range& operator=(const mapped_range&) = delete;
  /// No work may still use the pages.
  ~mapped_range() {
    if (first_ == nullptr) return;
    quietly([this] {
      shrink(0);
      backend::free_addresses(first_, limit_);
      this_process().reserved_addresses -= limit_;
    });
  }

  /// Whether `size` more addresses would leave the process an eighth of its 128 TiB.
  static bool has_room_for(std::size_t size) noexcept {
    return this_process().reserved_addresses + size <= std::size_t{112} << 40U;
  }

  [[nodiscard]] char* first() const noexcept { return first_; }

  [[nodiscard]] bool can_hold(std::size_t size) const noexcept {
    return first_ != nullptr && size <= limit_;
  }

  /// Backs at least `size`, or changes nothing.
  bool try_grow(std::size_t size) {
    // A mapping goes back whole or not at all, so pieces double up to a limit: shrinking then
    // leaves less behind than it keeps.
    constexpr std::size_t largest_piece = std::size_t{256} << 20U;
    if (!can_hold(size)) return false;
    const std::scoped_lock lock(mutex_);
    rollback undo([this, before = mapped()] { unmap_beyond(before); });
    for (const std::size_t wanted = round_up(size, page_); mapped() < wanted;) {
      const std::size_t piece = (std::min)(
          {wanted - mapped(), (std::max)(mapped(), page_), round_up(largest_piece, page_)});
      if (ends_.size() == ends_.capacity()) ends_.reserve(2 * ends_.size() + 1);
      char* const piece_start = first_ + mapped();
      if (!backend::try_map_pages(piece_start, piece, device)) return false;
      ends_.push_back(mapped() + piece);
      for (int user = 0; user < backend::device_count(); ++user) {
        if (user != device && !device_memory::of(device).is_accessible_from(user)) continue;
        if (!backend::try_grant_pages(piece_start, piece, user)) return false;
      }
    }
    undo.dismiss();
    return true;
  }

  /// Gives back the pieces that lie wholly beyond `size`. No work may still use them.
  void shrink(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    unmap_beyond(size);
  }

  /// Lets kernels on `peer` use what is mapped now. Any thread may call it.
  void grant(int peer) {
    const std::scoped_lock lock(mutex_);
    if (mapped() == 0 || backend::try_grant_pages(first_, mapped(), peer)) return;
    throw out_of_memory("device", mapped(), backend::free_device_bytes(), peer);
  }

 private:
  void unmap_beyond(std::size_t size) {
    while (!ends_.empty()) {
      const std::size_t piece_start = ends_.size() > 1 ? ends_[ends_.size() - 2] : 0;
      if (piece_start < size) return;
      backend::unmap_pages(first_ + piece_start, ends_.back() - piece_start);
      ends_.pop_back();
    }
  }

  [[nodiscard]] std::size_t mapped() const noexcept { return ends_.empty() ? 0 : ends_.back(); }

  std::size_t page_;
  std::size_t limit_;
  char* first_;
  std::vector<std::size_t> ends_;
  std::mutex mutex_;
};

inline bool is_mapped_range(const block_record& block) noexcept {
  return block.source == block_source::mapped_pages;
}

/// Each range is used by its block's owner alone.
inline mapped_range& mapped_range_at(const void* first) {
  block_record* const found = address_table::instance().find(first, is_mapped_range);
  if (found == nullptr)
    throw_error<std::invalid_argument>("%p is not a block of virtual_allocator", first);
  return static_cast<mapped_range&>(*found);
}

/// No work may still use the pages.
inline void destroy_mapped_range(const void* first) {
  delete static_cast<mapped_range*>(address_table::instance().take(first, is_mapped_range));
}

inline void grant_mapped_ranges(int owner, int peer) {
  address_table::instance().for_each([&](block_record& each) {
    if (is_mapped_range(each) && each.device == owner) static_cast<mapped_range&>(each).grant(peer);
  });
}

GPUCONTAINERS_DETAIL_END
