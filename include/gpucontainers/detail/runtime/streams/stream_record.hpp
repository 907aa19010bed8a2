// The shared ownership of a `stream`'s handle, and the list of all such handles.
#pragma once

#include <gpucontainers/detail/runtime/device.hpp>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

class stream_record;

struct stream_table {
  static constexpr std::uint32_t page_size = 2048;
  static constexpr std::uint32_t most_pages = 256;

  std::mutex mutex;
  std::atomic<stream_record*> pages[most_pages] = {};
  std::uint32_t page_count = 0;
  stream_record* unused = nullptr;
};

/// A handle that lives until its `stream` and the last container on it are gone. Records are
/// numbered, so that a trivially copyable reference can name one, and are never freed, so that a
/// stale number is harmless. Zero is no record.
class stream_record {
 public:
  /// A new stream on the current device, with one share.
  GPUCONTAINERS_DETAIL_COLD static stream_record* create(bool is_non_blocking) {
    const int device = backend::current_device();
    const backend::context owner = backend::current_context();
    stream_table& all = *this_process().streams.get([] { return new stream_table; });
    auto* const handle = backend::create_stream(is_non_blocking);
    rollback destroy_handle([&] { backend::destroy(handle); });
    const std::scoped_lock lock(all.mutex);
    if (all.unused == nullptr) add_page(all);
    destroy_handle.dismiss();
    stream_record* const fresh = all.unused;
    all.unused = fresh->next_unused_;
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
    const stream_table* const all = this_process().streams.find();
    stream_record* const page = all != nullptr ? all->pages[number / page_size].load() : nullptr;
    if (page == nullptr) return nullptr;
    stream_record& found = page[number % page_size];
    if (!found.try_share()) return nullptr;
    if (found.handle_ == handle) return &found;
    found.release();
    return nullptr;
  }

  /// One more share, unless the last is gone.
  bool try_share() noexcept {
    for (std::size_t shares = shares_; shares != 0;) {
      if (shares_.compare_exchange_weak(shares, shares + 1)) return true;
    }
    return false;
  }

  /// Gives up one share. The last destroys the handle, whose queued work runs to its end.
  void release() noexcept {
    if (--shares_ == 0) destroy();
  }

  /// Calls `visit(handle)` for each stream of the current device, and keeps it alive meanwhile.
  template <class Visit>
  static void for_each_stream(const Visit& visit) {
    const stream_table* const all = this_process().streams.find();
    if (all == nullptr) return;
    const int device = backend::current_device();
    for (stream_record* const page : all->pages) {
      for (std::uint32_t i = 0; page != nullptr && i < page_size; ++i) {
        if (!page[i].try_share()) continue;
        const rollback give_up([&] { page[i].release(); });
        if (page[i].device_ == device && backend::is_alive(page[i].owner_)) visit(page[i].handle_);
      }
    }
  }

  void note_move_from(const void* place) noexcept {
    ++moves;
    moved_from = place;
    assigned_to = nullptr;
  }

  [[nodiscard]] backend::native_stream handle() const noexcept { return handle_; }
  [[nodiscard]] int device() const noexcept { return device_; }
  [[nodiscard]] std::uint32_t number() const noexcept { return number_; }

  /// Whether the `stream` is gone, and only containers hold the handle.
  std::atomic<bool> is_retired{false};
  /// How often the `stream` has moved, and the object that it last left.
  std::atomic<unsigned> moves{0};
  std::atomic<const void*> moved_from{nullptr};
  /// The object that holds it, if it came there by assignment.
  std::atomic<const void*> assigned_to{nullptr};

 private:
  static constexpr std::uint32_t page_size = stream_table::page_size;

  static void add_page(stream_table& all) {
    if (all.page_count == stream_table::most_pages) {
      throw_error<std::length_error>("too many streams are alive");
    }
    auto* const page = new stream_record[page_size];
    for (std::uint32_t i = 0; i < page_size; ++i) {
      page[i].home_ = &this_process();
      page[i].number_ = all.page_count * page_size + i;
      if (page[i].number_ != 0) page[i].next_unused_ = std::exchange(all.unused, page + i);
    }
    all.pages[all.page_count++] = page;
  }

  GPUCONTAINERS_DETAIL_COLD void destroy() noexcept {
    const process_guard at_home(home_);
    if (backend::is_alive(owner_)) {
      quietly([this] {
        const device_guard guard(device_);
        detail::announce(stream_event::destroying, handle_);
      });
      backend::destroy(handle_);
    }
    stream_table& all = *home_->streams.find();
    const std::scoped_lock lock(all.mutex);
    next_unused_ = std::exchange(all.unused, this);
  }

  backend::native_stream handle_ = nullptr;
  int device_ = 0;
  std::uint32_t number_ = 0;
  backend::context owner_{};
  std::atomic<std::size_t> shares_{0};
  process_state* home_ = nullptr;
  stream_record* next_unused_ = nullptr;
};

GPUCONTAINERS_DETAIL_END
