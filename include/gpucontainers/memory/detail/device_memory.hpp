// A device's two sources of memory: which of them serves a request, and what they may keep idle.
#pragma once

#include <gpucontainers/memory/detail/alignment.hpp>
#include <gpucontainers/memory/detail/malloc_cache.hpp>
#include <gpucontainers/memory/detail/stream_caches.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace gpucontainers::detail {

/// Who asks for a block.
enum class requester : std::uint8_t {
  /// Served by the driver's pool, behind the `stream_caches`.
  stream_ordered,
  /// Served by the `malloc_cache`.
  blocking,
  /// Scratch memory on a default stream. The `malloc_cache` serves it as far as that may keep it,
  /// so that a program that names no stream need not start the driver's pool.
  scratch
};

/// The device must be current. Safe to share between threads.
class GPUCONTAINERS_DETAIL_SHARED device_memory {
 public:
  static constexpr std::size_t no_limit = SIZE_MAX;

  explicit device_memory(int device) : device_(device), pool_(backend::create_pool(device)) {}

  /// Waits only when memory has run out. Null if that did not help.
  void* try_allocate(stream_ref stream, std::size_t bytes, std::size_t alignment, requester who) {
    const bool is_captured = backend::is_capturing(stream.get());
    const request wanted{stream, bytes, alignment, is_captured};
    if (pool_ != nullptr && (who == requester::stream_ordered || is_captured)) {
      void* const block = try_pooled(wanted);
      return block != nullptr ? block : try_after_release(wanted, true);
    }
    return try_whole_first(wanted, who);
  }

  /// Frees behind the work now in `stream`. A blocking caller has waited for the device and loses
  /// nothing by `cudaFree`, so then idle memory is trimmed.
  void deallocate(stream_ref stream, void* address, std::size_t bytes, std::size_t alignment) {
    const bool has_waited = note_of(stream).is_blocking;
    if (!note_of(stream).is_block_alive && try_forget(address)) return;
    whole_block* const whole = take_record(address, true);
    const bool is_pooled = whole == nullptr || whole->bytes == 0;
    if (is_pooled) {
      const bool may_cache = whole == nullptr && !has_waited;
      delete whole;
      free_pooled(stream, block_starts::take(address, alignment), padded_bytes(bytes, alignment),
                  may_cache);
    } else {
      free_whole(stream, whole, has_waited);
    }
    if (has_waited) trim(stream, bytes >= threshold::fresh_query_bytes, is_pooled);
  }

  /// Whether `address` is that of a block that a reset took. Makes no call that starts a context.
  ///
  /// A live block may have the same address, and only a container knows whose free this is. So of
  /// two other frees the first forgets and the second frees, which is safe in either order.
  bool try_forget(const void* address) {
    whole_block* const dead = take_record(address, false);
    if (dead != nullptr) wholes_.destroy(dead);
    return dead != nullptr;
  }

  /// Gives all idle memory back, just after a wait for the device.
  GPUCONTAINERS_DETAIL_COLD void release() {
    wholes_.trim(0);
    streams_.flush_all();
    if (pool_ != nullptr) backend::trim_pool(pool_, 0);
    has_small_block_ = false;
    backend::free_small_block();
  }

  /// Frees the blocks that `stream` keeps, in its order. Never waits.
  void flush(backend::native_stream stream) {
    if (!streams_.is_empty() && !backend::is_capturing(stream)) streams_.flush(stream);
  }

  /// Gives back what it can with no wait. The device need not be current.
  GPUCONTAINERS_DETAIL_COLD void set_limit(std::size_t bytes) {
    const std::scoped_lock lock(settings_);
    if (pool_ != nullptr) backend::set_release_threshold(pool_, bytes);
    limit_ = bytes;
    if (pool_ == nullptr) return;
    forget_idle_dead();
    if (reserved_bytes() > bytes && (wholes_.idle_bytes() != 0 || !streams_.is_empty())) {
      empty_caches_in_order();
    }
    backend::trim_pool(pool_, bytes);
  }

  /// Forgets the idle blocks that a reset took. Never waits.
  void forget_idle_dead() { wholes_.trim(no_limit); }

  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::size_t reserved_bytes() const {
    return wholes_.reserved_bytes() + (pool_ != nullptr ? backend::reserved_bytes(pool_) : 0);
  }
  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }
  [[nodiscard]] backend::native_pool pool() const noexcept { return pool_; }

 private:
  struct request {
    stream_ref stream;
    std::size_t bytes;
    std::size_t alignment;
    bool is_captured;
  };

  static constexpr std::size_t less(std::size_t a, std::size_t b) noexcept {
    return a > b ? a - b : 0;
  }

  // The driver's pool.

  [[nodiscard]] bool fits_stream_cache(std::size_t bytes) const noexcept {
    return has_caches_ && bytes <= threshold::stream_cached_block_bytes;
  }

  GPUCONTAINERS_DETAIL_OUTLINED void* try_pooled(const request& wanted) {
    auto* const stream = wanted.stream.get();
    std::size_t bytes = padded_bytes(wanted.bytes, wanted.alignment);
    void* start = nullptr;
    if (!wanted.is_captured && fits_stream_cache(bytes)) {
      start = streams_.take(stream, bytes = size_class(bytes).bytes);
    }
    if (start == nullptr) {
      start = backend::try_allocate_pooled(pool_, bytes, stream);
      if (start == nullptr) return nullptr;
      if (!has_small_block_.load(std::memory_order_relaxed)) keep_small_block();
    }
    whole_block* node = nullptr;
    rollback give_back([&] {
      delete node;
      backend::free_pooled(start, stream);
    });
    if (wanted.is_captured) node = new whole_block;
    void* const address = block_starts::align(start, wanted.alignment);
    give_back.dismiss();
    return node != nullptr ? hand_out(node, address) : address;
  }

  void free_pooled(stream_ref stream, void* start, std::size_t bytes, bool may_cache) {
    if (may_cache && fits_stream_cache(bytes) && !backend::is_capturing(stream.get())) {
      const std::size_t limit = limit_.load(std::memory_order_relaxed);
      if (limit != no_limit && reserved_bytes() > limit) {
        streams_.flush(stream.get());
      } else if (streams_.try_keep(stream.get(), start, size_class(bytes).bytes)) {
        return;
      }
    }
    backend::free_pooled(start, stream.get());
  }

  [[nodiscard]] std::size_t pool_idle_bytes() const {
    const std::size_t reserved = pool_ != nullptr ? backend::reserved_bytes(pool_) : 0;
    return reserved != 0 ? less(reserved, backend::used_bytes(pool_)) : 0;
  }

  // Whole blocks.

  GPUCONTAINERS_DETAIL_COLD void* try_whole_first(const request& wanted, requester who) {
    if (void* const block = try_whole(wanted, false)) return block;
    const bool is_pooled = who == requester::scratch && pool_ != nullptr && !may_keep(wanted.bytes);
    void* const block = is_pooled ? try_pooled(wanted) : try_whole(wanted, true);
    return block != nullptr ? block : try_after_release(wanted, is_pooled);
  }

  /// IPC opens a block at its start, so padding is the last resort: the driver aligns most blocks
  /// far better than it promises.
  GPUCONTAINERS_DETAIL_COLD void* try_whole(const request& wanted, bool may_create) {
    for (const std::size_t bytes : {wanted.bytes, padded_bytes(wanted.bytes, wanted.alignment)}) {
      whole_block* block = wanted.is_captured ? nullptr : wholes_.try_reuse(wanted.stream, bytes);
      if (block == nullptr && may_create) block = try_create(bytes);
      if (block == nullptr) return nullptr;
      void* const address = first_aligned(block->start, wanted.alignment);
      if (address == block->start || bytes != wanted.bytes) return hand_out(block, address);
      has_caches_ ? wholes_.keep(block) : wholes_.destroy(block);
    }
    return nullptr;
  }

  /// Rounds the size up, for the sake of later requests, unless memory is short.
  whole_block* try_create(std::size_t bytes) {
    keep_small_block();
    const std::size_t rounded = size_class(bytes).bytes;
    if (has_caches_ && rounded != bytes &&
        (bytes <= threshold::small_block_bytes || rounded <= free_bytes(true) / 8)) {
      if (whole_block* const block = wholes_.try_create(rounded)) return block;
    }
    return wholes_.try_create(bytes);
  }

  GPUCONTAINERS_DETAIL_OUTLINED whole_block* take_record(const void* address,
                                                         bool is_alive) const noexcept {
    return static_cast<whole_block*>(records.take(address, [&](const table_entry& each) {
      const auto& block = static_cast<const whole_block&>(each);
      return backend::is_alive(block.owner) == is_alive && (is_alive || block.device == device_);
    }));
  }

  static void* hand_out(whole_block* block, void* address) noexcept {
    block->address = address;
    records.add(block);
    return address;
  }

  GPUCONTAINERS_DETAIL_COLD void free_whole(stream_ref stream, whole_block* block,
                                            bool has_waited) {
    block->is_parked = false;
    rollback lost([block] { delete block; });
    if (backend::is_capturing(stream.get())) {
      free_after_graph(stream, block);
      return lost.dismiss();
    }
    // With no pool, a program that only uses streams would never trim.
    const bool stays = has_caches_ && (has_waited || pool_ != nullptr);
    // An allocator that wraps ours may have queued work since the wait.
    if (!has_waited || !backend::is_done(stream.get())) {
      block->is_parked = stays && quietly([&] {
                           block->stream_id = backend::stream_id(stream.get());
                           block->mark.record(stream);
                         });
      if (!block->is_parked) wait_for_turn(stream);
    }
    lost.dismiss();
    stays ? wholes_.keep(block) : wholes_.destroy(block);
  }

  /// Any replay may use the block, and so may work from before the capture.
  void free_after_graph(stream_ref stream, whole_block* block) {
    make_due_after_graph(stream.get(), own_call([this, block](void*) { free_after_wait(block); }));
  }

  GPUCONTAINERS_DETAIL_COLD void free_after_wait(whole_block* block) noexcept {
    quietly([&] {
      const device_guard guard(device_);
      if (try_wait_for_device()) return wholes_.destroy(block);
      defer([this, block] { free_after_wait(block); });
    });
  }

  // Both.

  /// Brings idle memory within the allowance, just after a wait for the device.
  GPUCONTAINERS_DETAIL_COLD void trim(stream_ref stream, bool asks_afresh, bool has_queued_free) {
    if (streams_.was_full() || (limit_ != no_limit && reserved_bytes() > limit_)) {
      streams_.flush_all();
    }
    const std::size_t allowed = allowance(asks_afresh);
    wholes_.trim(allowed);
    const std::size_t left = less(allowed, wholes_.idle_bytes());
    if (pool_idle_bytes() <= left) return;
    // The pool gives back only what it has seen freed, and keeps at least what it is told to.
    if (has_queued_free) backend::synchronize(stream.get());
    streams_.flush_all();
    backend::trim_pool(pool_, backend::used_bytes(pool_) + left / 2);
    wholes_.trim(less(allowed, pool_idle_bytes()));
  }

  /// Leaves out the blocks of raw streams, which may be gone.
  GPUCONTAINERS_DETAIL_COLD void empty_caches_in_order() {
    const device_guard guard(device_);
    auto* const legacy = backend::legacy_stream();
    if (backend::is_capturing(legacy)) return;
    const bool is_idle = backend::is_done(legacy);
    flush(legacy);
    stream_record::for_each_stream([this](backend::native_stream each) { flush(each); });
    wholes_.trim_on(legacy, allowance(false));
    if (is_idle) backend::synchronize(legacy);
  }

  /// Frees that are still queued may be all that stands in the way. The pool can also refuse while
  /// memory is free, and then `cudaMalloc` serves.
  GPUCONTAINERS_DETAIL_COLD void* try_after_release(const request& wanted, bool is_pooled) {
    if (wanted.is_captured) return nullptr;
    const bool has_waited = try_wait_for_device();
    // A failed attempt leaves the pool holding all the memory that it did get.
    if (is_pooled) backend::trim_pool(pool_, 0);
    if (void* const block = try_whole(wanted, false)) return block;
    if (has_waited) release();
    if (has_waited && is_pooled) {
      if (void* const block = try_pooled(wanted)) return block;
      if (try_wait_for_device()) backend::trim_pool(pool_, 0);
    }
    return try_whole(wanted, true);
  }

  GPUCONTAINERS_DETAIL_COLD void keep_small_block() noexcept {
    has_small_block_ = true;
    if (has_caches_) quietly(backend::keep_small_block);
  }

  /// How much may be idle: what the limit leaves, or with none an eighth of all that others could
  /// have.
  GPUCONTAINERS_DETAIL_COLD std::size_t allowance(bool asks_afresh) {
    const std::size_t idle = wholes_.idle_bytes() + pool_idle_bytes();
    const std::size_t limit = limit_;
    if (limit != no_limit) return less(limit, less(reserved_bytes(), idle));
    return idle == 0 && !asks_afresh ? 0 : (free_bytes(asks_afresh) + idle) / 8;
  }

  bool may_keep(std::size_t bytes) {
    const std::size_t idle = wholes_.idle_bytes() + pool_idle_bytes();
    return has_caches_ && bytes <= less(allowance(true), idle);
  }

  /// The driver's answer takes as long as a small vector's whole life, so a recent one will do.
  std::size_t free_bytes(bool asks_afresh) {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    if (asks_afresh || now - asked_at_.load() > std::chrono::milliseconds(1)) {
      free_bytes_ = backend::free_device_bytes();
      asked_at_ = now;
    }
    return free_bytes_;
  }

  /// The live blocks of all devices that are not plain blocks of a driver pool.
  static inline address_table records;

  const int device_;
  backend::native_pool pool_;
  const bool has_caches_ = !backend::device_is_host && !bypasses_caches();
  std::atomic<bool> has_small_block_{false};
  std::atomic<std::size_t> limit_{no_limit};
  stream_caches streams_;
  malloc_cache wholes_;
  std::mutex settings_;
  std::atomic<std::size_t> free_bytes_{0};
  std::atomic<std::chrono::steady_clock::duration> asked_at_{};
};

}  // namespace gpucontainers::detail
