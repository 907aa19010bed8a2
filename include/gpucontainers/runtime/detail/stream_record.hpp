// The shared ownership of a `stream`'s handle, and the list of all such handles.
#pragma once

#include <gpucontainers/runtime/detail/backend.hpp>
#include <gpucontainers/runtime/detail/utility.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

namespace gpucontainers::detail {

/// A handle that lives until its `stream` and the last container on it are gone. Records are
/// numbered, so that a trivially copyable reference can name one, and are never freed, so that a
/// stale number is harmless. Zero is no record.
class GPUCONTAINERS_DETAIL_SHARED stream_record {
 public:
  /// A new stream on the current device, with one share.
  GPUCONTAINERS_DETAIL_COLD static stream_record* create(bool is_non_blocking) {
    const int device = backend::current_device();
    const backend::context owner = backend::current_context();
    auto* const handle = backend::create_stream(is_non_blocking);
    rollback destroy_handle([&] { backend::destroy(handle); });
    table& all = records();
    const std::scoped_lock lock(all.mutex);
    if (all.unused == nullptr) add_page(all);
    destroy_handle.dismiss();
    stream_record* const fresh = all.unused;
    fresh->unlink();
    if (is_non_blocking) fresh->link(all.non_blocking);
    all.non_blocking_count += is_non_blocking ? 1 : 0;
    fresh->handle_ = handle;
    fresh->device_ = device;
    fresh->owner_ = owner;
    fresh->is_retired = false;
    fresh->assigned_to = nullptr;
    fresh->shares_ = 1;
    return fresh;
  }

  /// One more share of `handle`, or null if `number` is not its record.
  GPUCONTAINERS_DETAIL_OUTLINED static stream_record* share(
      std::uint32_t number, backend::native_stream handle) noexcept {
    stream_record* const page = records().pages[number / page_size].load();
    if (page == nullptr) return nullptr;
    stream_record& found = page[number % page_size];
    if (!found.try_share()) return nullptr;
    if (found.handle_ == handle) return &found;
    found.release();
    return nullptr;
  }

  /// Gives up one share. The last destroys the handle, whose queued work runs to its end.
  void release() noexcept {
    if (--shares_ == 0) destroy();
  }

  /// Calls `visit(handle)` for each stream of the current device, and keeps it alive meanwhile.
  template <class Visit>
  static void for_each_stream(const Visit& visit) {
    const int device = backend::current_device();
    for (stream_record* const page : records().pages) {
      for (std::uint32_t i = 0; page != nullptr && i < page_size; ++i) {
        if (!page[i].try_share()) continue;
        const rollback give_up([&] { page[i].release(); });
        if (page[i].device_ == device && backend::is_alive(page[i].owner_)) visit(page[i].handle_);
      }
    }
  }

  /// Whether a non-blocking stream of the current device is being captured. The legacy stream
  /// tells of the others.
  static bool is_any_non_blocking_captured() {
    table& all = records();
    if (all.non_blocking_count.load(std::memory_order_relaxed) == 0) return false;
    const int device = backend::current_device();
    const std::scoped_lock lock(all.mutex);
    for (const stream_record* each = all.non_blocking; each != nullptr; each = each->next_) {
      if (each->device_ == device && backend::is_alive(each->owner_) &&
          backend::is_capturing(each->handle_)) {
        return true;
      }
    }
    return false;
  }

  void note_move_from(const void* place) noexcept {
    ++moves;
    moved_from = place;
    assigned_to = nullptr;
  }

  [[nodiscard]] backend::native_stream handle() const noexcept { return handle_; }
  [[nodiscard]] int device() const noexcept { return device_; }
  [[nodiscard]] std::uint32_t number() const noexcept { return number_; }

  /// Set by the first `device_pool`, which may be keeping blocks for a stream.
  static inline std::atomic<void (*)(int device, backend::native_stream)> before_destroy{nullptr};

  /// Whether the `stream` is gone, and only containers hold the handle.
  std::atomic<bool> is_retired{false};
  /// How often the `stream` has moved, and the object that it last left.
  std::atomic<unsigned> moves{0};
  std::atomic<const void*> moved_from{nullptr};
  /// The object that holds it, if it came there by assignment.
  std::atomic<const void*> assigned_to{nullptr};

 private:
  static constexpr std::uint32_t page_size = 2048;
  static constexpr std::uint32_t most_pages = 256;

  struct table {
    std::mutex mutex;
    std::atomic<stream_record*> pages[most_pages] = {};
    std::uint32_t page_count = 0;
    stream_record* unused = nullptr;
    stream_record* non_blocking = nullptr;
    std::atomic<int> non_blocking_count{0};
  };

  static table& records() noexcept {
    static table all;
    return all;
  }

  bool try_share() noexcept {
    for (std::size_t shares = shares_; shares != 0;) {
      if (shares_.compare_exchange_weak(shares, shares + 1)) return true;
    }
    return false;
  }

  static void add_page(table& all) {
    if (all.page_count == most_pages) throw_error<std::length_error>("too many streams are alive");
    auto* const page = new stream_record[page_size];
    for (std::uint32_t i = 0; i < page_size; ++i) {
      page[i].number_ = all.page_count * page_size + i;
      if (page[i].number_ != 0) page[i].link(all.unused);
    }
    all.pages[all.page_count++] = page;
  }

  GPUCONTAINERS_DETAIL_COLD void destroy() noexcept {
    const auto flush = before_destroy.load();
    if (flush != nullptr && backend::is_alive(owner_)) quietly([&] { flush(device_, handle_); });
    table& all = records();
    const std::scoped_lock lock(all.mutex);
    if (backend::is_alive(owner_)) backend::destroy(handle_);
    if (place_ != nullptr) {
      unlink();
      --all.non_blocking_count;
    }
    link(all.unused);
  }

  void link(stream_record*& list) noexcept {
    next_ = std::exchange(list, this);
    place_ = &list;
    if (next_ != nullptr) next_->place_ = &next_;
  }

  void unlink() noexcept {
    if (next_ != nullptr) next_->place_ = place_;
    *std::exchange(place_, nullptr) = next_;
  }

  backend::native_stream handle_ = nullptr;
  int device_ = 0;
  std::uint32_t number_ = 0;
  backend::context owner_{};
  std::atomic<std::size_t> shares_{0};
  stream_record* next_ = nullptr;
  /// The pointer to this record in the list that it is on, if any.
  stream_record** place_ = nullptr;
};

}  // namespace gpucontainers::detail
