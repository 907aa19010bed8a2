// A reserved range of device addresses whose front is backed by pages.
#pragma once

#include <gpucontainers/detail/memory/unpooled_memory.ipp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

class mapped_range final : public mapped_block {
 public:
  /// Its size changes, so the table has it as a single byte. A container adds its own record.
  static constexpr std::size_t listed_bytes = 1;

  /// On the current device. `first()` is null if there is no such address range to be had.
  explicit mapped_range(std::size_t limit)
      : page_(backend::page_bytes(backend::current_device())),
        limit_(round_up(limit, page_)),
        first_(backend::try_reserve_addresses(limit_)) {
    source = block_source::mapped_pages;
    address = first_;
    bytes_asked = listed_bytes;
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

  /// Whether `length` more addresses would leave the process an eighth of its 128 TiB.
  static bool has_room_for(std::size_t length) noexcept {
    return this_process().reserved_addresses + length <= std::size_t{112} << 40U;
  }

  [[nodiscard]] char* first() const noexcept { return first_; }

  [[nodiscard]] bool can_hold(std::size_t length) const noexcept {
    return first_ != nullptr && length <= limit_;
  }

  /// Backs at least `length`, or changes nothing.
  bool try_grow(std::size_t length) {
    // A mapping goes back whole or not at all, so pieces double up to a limit: shrinking then
    // leaves less behind than it keeps.
    constexpr std::size_t largest_piece = std::size_t{256} << 20U;
    if (!can_hold(length)) return false;
    const std::scoped_lock lock(mutex_);
    rollback undo([this, before = mapped()] { unmap_beyond(before); });
    for (const std::size_t wanted = round_up(length, page_); mapped() < wanted;) {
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

  /// Gives back the pieces that lie wholly beyond `length`. No work may still use them.
  void shrink(std::size_t length) {
    const std::scoped_lock lock(mutex_);
    unmap_beyond(length);
  }

  /// Lets kernels on `peer` use what is mapped now. Any thread may call it.
  void grant(int peer) override {
    const std::scoped_lock lock(mutex_);
    if (mapped() == 0 || backend::try_grant_pages(first_, mapped(), peer)) return;
    fail_for_memory(memory_space::device, mapped(), backend::free_device_bytes(), peer);
  }

 private:
  void unmap_beyond(std::size_t length) {
    while (!ends_.empty()) {
      const std::size_t piece_start = ends_.size() > 1 ? ends_[ends_.size() - 2] : 0;
      if (piece_start < length) return;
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
  block_record* const found =
      block_table::instance().find(first, mapped_range::listed_bytes, is_mapped_range);
  if (found == nullptr)
    throw_error<std::invalid_argument>("%p is not a block of virtual_allocator", first);
  return static_cast<mapped_range&>(*found);
}

/// No work may still use the pages.
inline void destroy_mapped_range(const void* first) {
  delete static_cast<mapped_range*>(
      block_table::instance().take(first, mapped_range::listed_bytes, is_mapped_range));
}

GPUCONTAINERS_DETAIL_BODY void* allocate_mapped(std::size_t bytes, std::size_t reserved_bytes) {
  if (bytes == 0) return nullptr;
  const std::size_t total = backend::total_device_bytes();
  // A device holds few large blocks, so there are always addresses for those.
  const bool is_long = bytes > threshold::short_range_bytes || mapped_range::has_room_for(total);
  const std::size_t limit = (std::min)(reserved_bytes != 0 ? reserved_bytes
                                       : is_long           ? total
                                                           : threshold::short_range_bytes,
                                       total);
  return allocate_or_release(bytes, [&]() -> void* {
    if (bytes > total) return nullptr;
    auto reserved = std::make_unique<mapped_range>((std::max)(limit, bytes));
    // Any range will do where the long one is not to be had.
    for (std::size_t less = limit / 2; reserved->first() == nullptr; less /= 2) {
      if (less < bytes) return nullptr;
      reserved = std::make_unique<mapped_range>(less);
    }
    // It is listed before it has pages, so that no grant can miss them.
    block_table::instance().add(reserved.get());
    mapped_range& range = *reserved.release();
    rollback give_back([&] { destroy_mapped_range(range.first()); });
    if (!range.try_grow(bytes)) return nullptr;
    give_back.dismiss();
    return range.first();
  });
}

GPUCONTAINERS_DETAIL_BODY void free_mapped(void* first) noexcept {
  if (first == nullptr) return;
  quietly([&] { retire(mapped_range_at(first).device, [first] { destroy_mapped_range(first); }); });
}

GPUCONTAINERS_DETAIL_BODY void free_mapped_after_reset(int device, void* first) noexcept {
  if (backend::is_exiting()) return;
  quietly([&] { retire_later(device, [first] { destroy_mapped_range(first); }); });
}

GPUCONTAINERS_DETAIL_BODY bool try_expand_mapped(void* first, std::size_t old_bytes,
                                                 std::size_t new_bytes) {
  mapped_range& range = mapped_range_at(first);
  if (!range.can_hold(new_bytes)) return false;
  const device_guard guard(range.device);
  allocate_or_release(new_bytes - old_bytes,
                      [&] { return range.try_grow(new_bytes) ? first : nullptr; });
  return true;
}

GPUCONTAINERS_DETAIL_BODY void shrink_mapped(void* first, std::size_t bytes) {
  mapped_range_at(first).shrink(bytes);
}

GPUCONTAINERS_RUNTIME_END
