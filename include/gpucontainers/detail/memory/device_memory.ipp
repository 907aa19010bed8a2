// Allocating and freeing on one device: which of its two sources serves a request, and where a
// freed block goes.
#pragma once

#include <gpucontainers/detail/memory/device_reserve.ipp>
#include <gpucontainers/detail/runtime/block_owner.hpp>
#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// Who asks for a block.
enum class requester : std::uint8_t {
  /// Gets a block of the driver's pool, behind the `stream_caches`.
  stream_ordered,
  /// Gets a whole `cudaMalloc` block, from the `block_cache`.
  blocking,
  /// Scratch memory on a default stream. It gets a whole block as far as the cache may keep that,
  /// so that a program that names no stream need not start the driver's pool.
  scratch
};

class device_allocations final : public device_reserve {
 public:
  GPUCONTAINERS_DETAIL_COLD explicit device_allocations(int device)
      : device_reserve(device), is_granted_(static_cast<std::size_t>(device_count_)) {}

  void* allocate(const stream_info& stream, std::size_t bytes, std::size_t alignment) override {
    return allocate_for(stream.hints.is_blocking ? requester::blocking : requester::stream_ordered,
                        stream, bytes, alignment);
  }

  void* allocate_scratch(const stream_info& stream, std::size_t bytes,
                         std::size_t alignment) override {
    const bool is_default =
        stream.handle == backend::legacy_stream() || backend::is_per_thread(stream.handle);
    return allocate_for(is_default ? requester::scratch : requester::stream_ordered, stream, bytes,
                        alignment, true);
  }

  GPUCONTAINERS_DETAIL_COLD void* allocate_sync(backend::native_stream default_stream,
                                                std::size_t bytes, std::size_t alignment) override {
    const stream_info stream = blocking_on(default_stream);
    ordered_call call(stream, call_kind::member);
    void* const block = allocate_for(requester::blocking, stream, bytes, alignment);
    rollback give_back([&] { deallocate(stream, block, bytes); });
    call.finish();
    give_back.dismiss();
    return block;
  }

  void deallocate(const stream_info& stream, void* address, std::size_t bytes) noexcept override {
    if (address == nullptr || backend::is_exiting()) return;
    quietly([&] {
      const device_guard guard(device_);
      if (recording* const graph = recording::of(stream)) return graph->keep(stream, address);
      if (!stream.hints.is_block_alive && try_forget(address, bytes)) return;
      if (block_record* const block = take_record(address, bytes, true))
        return free_block(stream, block);
      // Another version of the library made it. The driver takes either kind.
      backend::free_pooled(address, stream.handle);
    });
  }

  GPUCONTAINERS_DETAIL_COLD void deallocate_sync(void* address) noexcept override {
    if (address != nullptr) retire(device_, free_after_wait{this, address});
  }

  GPUCONTAINERS_DETAIL_COLD void* allocate_detached(std::size_t bytes) override {
    if (bytes == 0) return nullptr;
    const device_guard guard(device_);
    const request wanted{nullptr, bytes, 1, false};
    block_record* const block = try_malloc(wanted, true);
    return mallocs_.detach(block != nullptr ? block : allocate_after_release(wanted, false));
  }

  /// A graph being captured may use the block, so a capture that bars `cudaFree` must bar this too.
  GPUCONTAINERS_DETAIL_COLD bool try_keep_detached(void* address) override {
    const device_guard guard(device_);
    const std::size_t bytes = has_caches_ ? backend::bytes_of_malloc(address) : 0;
    if (bytes == 0 || !backend::try_synchronize_device(false)) return false;
    mallocs_.keep(mallocs_.attach(address, bytes));
    trim(bytes >= threshold::fresh_query_bytes);
    return true;
  }

  GPUCONTAINERS_DETAIL_COLD void deallocate_later(void* address) override {
    retire_later(device_, free_after_wait{this, address});
  }

  /// A block of the driver's pool outlives `cudaDeviceReset`. Freeing it now would start a new
  /// context in a program that is most likely about to end, so that is left to its next use of the
  /// device.
  GPUCONTAINERS_DETAIL_COLD void deallocate_after_reset(void* address) override {
    if (!try_forget(address, 0)) deallocate_later(address);
  }

  void note_access_from(int peer) noexcept override {
    is_granted_[static_cast<std::size_t>(peer)] = true;
  }

  [[nodiscard]] bool is_accessible_from(int peer) const noexcept override {
    return peer == device_ ||
           (0 <= peer && peer < device_count_ && is_granted_[static_cast<std::size_t>(peer)]);
  }

 private:
  struct request {
    /// Null if any stream may use the block at once.
    const stream_info* stream;
    std::size_t bytes;
    std::size_t alignment;
    bool is_captured;
  };

  struct free_after_wait {
    void operator()() const noexcept {
      memory->deallocate(stream_for_free(memory->blocking_on(backend::legacy_stream()), nullptr),
                         address, 0);
    }

    device_allocations* memory;
    void* address;
  };

  [[nodiscard]] stream_info blocking_on(backend::native_stream stream) const noexcept {
    return {stream, 0, static_cast<std::int16_t>(device_)};
  }

  // Allocating.

  GPUCONTAINERS_DETAIL_OUTLINED void* allocate_for(requester who, const stream_info& stream,
                                                   std::size_t bytes, std::size_t alignment,
                                                   bool is_scratch = false) {
    check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const device_guard guard(device_);
    if (recording* const graph = recording::of(stream))
      return graph->allocate(stream, bytes, alignment);
    const request wanted{
        &stream, bytes, alignment,
        !stream.hints.allocates_uncaptured && backend::is_capturing(stream.handle)};
    static default_label scratch_label("(scratch)");
    holder* const charged = in_use_.next_holder(is_scratch ? scratch_label : direct_label, device_);
    const std::size_t padded = padded_bytes(bytes, alignment);
    // Only a limit needs them counted before they are had. A request that then fails would raise
    // the peak that another thread notes.
    const std::size_t used =
        memory_limit() == no_limit ? 0 : reserve_under_limit(padded, wanted.is_captured);
    rollback unreserve([&] {
      if (used != 0) in_use_.unreserve(padded);
    });
    bool is_pooled = pool_ != nullptr && (who == requester::stream_ordered || wanted.is_captured);
    block_record* block = is_pooled ? try_pooled(wanted) : try_malloc(wanted, false);
    if (block == nullptr && !is_pooled) {
      is_pooled = who == requester::scratch && pool_ != nullptr && !may_keep(bytes);
      block = is_pooled ? try_pooled(wanted) : try_malloc(wanted, true);
    }
    if (block == nullptr) block = allocate_after_release(wanted, is_pooled);
    unreserve.dismiss();
    return in_use_.add(block, bytes, alignment, charged, used);
  }

  GPUCONTAINERS_DETAIL_OUTLINED std::size_t reserve_under_limit(std::size_t bytes,
                                                                bool is_captured) {
    const std::size_t limit = memory_limit();
    if (const std::size_t used = in_use_.try_reserve(bytes, limit)) return used;
    // Only the frees that a capture has put off still count against the limit.
    if (!is_captured && this_thread().capture == nullptr && this_process().retired != nullptr)
      try_wait_for_device();
    if (const std::size_t used = in_use_.try_reserve(bytes, limit)) return used;
    fail_for_memory(memory_space::device, bytes, excess_over(limit, in_use_.statistics(0).in_use),
                    device_, &limit);
  }

  [[nodiscard]] bool fits_stream_cache(std::size_t bytes) const noexcept {
    return has_caches_ && bytes <= threshold::stream_cached_block_bytes;
  }

  GPUCONTAINERS_DETAIL_OUTLINED block_record* try_pooled(const request& wanted) {
    std::size_t bytes = padded_bytes(wanted.bytes, wanted.alignment);
    if (!wanted.is_captured && fits_stream_cache(bytes)) {
      bytes = size_class(bytes).bytes;
      if (block_record* const kept = streams_.take(wanted.stream->handle, bytes)) return kept;
    }
    auto* const fresh = block_table::instance().create(
        wanted.is_captured ? block_source::graph_node : block_source::driver_pool);
    rollback drop([fresh] { recycle(fresh); });
    fresh->bytes = bytes;
    fresh->device = device_;
    if (wanted.is_captured) fresh->owner = backend::owning_context();
    fresh->start = backend::try_allocate_pooled(pool_, bytes, wanted.stream->handle);
    if (fresh->start == nullptr) return nullptr;
    drop.dismiss();
    if (!has_small_block_.load(std::memory_order_relaxed)) keep_small_block();
    if (memory_limit() != no_limit && !wanted.is_captured)
      quietly([this] { give_back_above(memory_limit()); });
    return fresh;
  }

  /// IPC opens a block at its start, so padding is the last resort: the driver aligns most blocks
  /// far better than it promises.
  GPUCONTAINERS_DETAIL_COLD block_record* try_malloc(const request& wanted, bool may_create) {
    const auto try_reuse = [&](std::size_t bytes) {
      return mallocs_.try_reuse(
          bytes, 0,
          wanted.stream != nullptr ? backend::stream_id(wanted.stream->handle) : fence::no_stream);
    };
    for (const std::size_t bytes : {wanted.bytes, padded_bytes(wanted.bytes, wanted.alignment)}) {
      block_record* block = wanted.is_captured ? nullptr : try_reuse(bytes);
      if (block == nullptr && may_create) block = try_create(bytes);
      if (block == nullptr || bytes != wanted.bytes ||
          first_aligned(block->start, wanted.alignment) == block->start) {
        return block;
      }
      has_caches_ ? mallocs_.keep(block) : mallocs_.destroy(block);
    }
    return nullptr;
  }

  /// The size is exact when memory is short.
  block_record* try_create(std::size_t bytes) {
    keep_small_block();
    const std::size_t rounded = size_class(bytes).bytes;
    const bool is_tight = memory_limit() != no_limit && reserved_bytes() + rounded > memory_limit();
    if (is_tight && !backend::is_capturing(backend::legacy_stream())) make_room_for(bytes);
    if (!has_caches_ || is_tight || rounded == bytes) return mallocs_.try_create(bytes, 0);
    return mallocs_.try_create_rounded(
        bytes, 0, bytes <= threshold::small_block_bytes ? no_limit : free_bytes(true) / 8);
  }

  /// Frees that are still queued may be all that stands in the way. The pool can also refuse while
  /// memory is free, and then `cudaMalloc` serves.
  GPUCONTAINERS_DETAIL_COLD block_record* allocate_after_release(const request& wanted,
                                                                 bool is_pooled) {
    if (!wanted.is_captured) {
      const bool has_waited = try_wait_for_device();
      // A failed attempt leaves the pool holding all the memory that it did get.
      if (is_pooled) backend::trim_pool(pool_, 0);
      if (block_record* const block = try_malloc(wanted, false)) return block;
      for (const bool is_thorough : {false, true}) {
        if (has_waited) give_back_all(is_thorough);
        if (has_waited && is_pooled) {
          if (block_record* const block = try_pooled(wanted)) return block;
          if (try_wait_for_device()) backend::trim_pool(pool_, 0);
        }
        if (block_record* const block = try_malloc(wanted, true)) return block;
      }
    }
    fail_for_memory(memory_space::device, padded_bytes(wanted.bytes, wanted.alignment),
                    backend::free_device_bytes(), device_);
  }

  // Freeing.

  static bool is_captured(const stream_info& stream) {
    return !stream.hints.frees_uncaptured && backend::is_capturing(stream.handle);
  }

  GPUCONTAINERS_DETAIL_OUTLINED block_record* take_record(const void* address, std::size_t bytes,
                                                          bool is_alive) noexcept {
    return in_use_.take(address, bytes, [&](const block_record& each) {
      return each.source <= block_source::graph_node && each.device == device_ &&
             each.is_alive() == is_alive;
    });
  }

  /// Drops the record of a block that a reset took, if `address` is that of one. Makes no call that
  /// starts a context.
  ///
  /// A new block may have been given the same address, and a caller that is no container cannot say
  /// which of the two it frees. The first such free then drops the dead block's record, and only
  /// the second frees the live block, which is safe whichever caller comes first.
  bool try_forget(const void* address, std::size_t bytes) {
    block_record* const dead = take_record(address, bytes, false);
    if (dead == nullptr) return false;
    dead->source == block_source::cached_malloc ? mallocs_.destroy(dead) : recycle(dead);
    return true;
  }

  /// A blocking caller has waited for the device and loses nothing by `cudaFree`, so then idle
  /// memory is trimmed.
  void free_block(const stream_info& stream, block_record* block) {
    const bool has_waited = stream.hints.is_blocking;
    const bool is_malloc = block->source == block_source::cached_malloc;
    const bool is_large = block->bytes >= threshold::fresh_query_bytes;
    is_malloc ? free_malloc(stream, block, has_waited) : free_pooled(stream, block, has_waited);
    if (has_waited) trim(is_large, is_malloc ? nullptr : stream.handle);
  }

  void free_pooled(const stream_info& stream, block_record* block, bool has_waited) {
    rollback lost([block] { recycle(block); });
    bool is_kept = false;
    if (block->source == block_source::driver_pool && !has_waited &&
        fits_stream_cache(block->bytes) && !is_captured(stream)) {
      if (is_over_limit()) {
        streams_.flush(stream.handle);
      } else {
        is_kept = streams_.try_keep(stream.handle, block);
      }
    }
    if (has_waited && !has_caches_) show_wait_to_sanitizer(stream.handle);
    lost.dismiss();
    if (!is_kept) streams_.free_on(stream.handle, block);
  }

  GPUCONTAINERS_DETAIL_COLD void free_malloc(const stream_info& stream, block_record* block,
                                             bool has_waited) {
    block->last_use.reset();
    rollback lost([block] { recycle(block); });
    if (is_captured(stream)) {
      // Any replay may use the block, and so may work from before the capture.
      detail::retire_later(
          device_, [this, block] { mallocs_.destroy(block); }, stream.handle);
      return lost.dismiss();
    }
    // An idle stream needs no event. But an allocator that wraps ours may have queued work since
    // the wait, and Thrust frees some buffers before it.
    const bool is_likely_idle =
        has_waited || stream.hints.is_likely_idle || backend::device_is_host;
    if (!is_likely_idle || !backend::is_done(stream.handle)) {
      block->last_use.set(stream, backend::stream_id(stream.handle));
    }
    // A container has waited for the block's context too. With no driver pool, a program that only
    // uses streams could never trim.
    const bool is_kept = has_waited
                             ? stream.hints.is_block_alive || try_wait_for_owner(block->owner)
                             : pool_ != nullptr;
    lost.dismiss();
    if (!has_caches_ || !is_kept) return mallocs_.destroy(block);
    if (!has_waited) streams_.freed_bytes.fetch_add(block->bytes, std::memory_order_relaxed);
    mallocs_.keep(block);
  }

  const int device_count_ = backend::device_count();
  std::vector<std::atomic<bool>> is_granted_;
};

GPUCONTAINERS_DETAIL_BODY device_memory& device_memory::of(int device) {
  const int count = backend::device_count();
  if (device < 0 || device >= count) {
    throw_error<std::out_of_range>("there is no device %d among %d", device, count);
  }
  return *this_process().devices.get(device, [&] { return new device_allocations(device); });
}

GPUCONTAINERS_DETAIL_BODY void trim_idle_memory(stream_event what,
                                                backend::native_stream stream) noexcept {
  quietly([&] {
    if (device_memory* const memory = this_process().devices.find_current())
      memory->handle(what, stream);
  });
}

GPUCONTAINERS_DETAIL_BODY bool bypasses_caches() noexcept {
  const char* const value = std::getenv("GPUCONTAINERS_NO_CACHE");
  return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
}

GPUCONTAINERS_DETAIL_BODY int unreachable_owner(const void* address) {
  if (address == nullptr || backend::device_count() == 1) return unknown_device;
  const int owner = backend::unmapped_owner(address);
  return owner < 0 || device_memory::of(owner).is_accessible_from(backend::current_device())
             ? unknown_device
             : owner;
}

GPUCONTAINERS_DETAIL_BODY void check_reach(const void* address) {
  const int owner = unreachable_owner(address);
  if (owner == unknown_device) return;
  const int device = backend::current_device();
  throw_error<std::invalid_argument>(
      "work on device %d cannot reach elements on device %d; copy them over first, or call "
      "device_pool::of(%d).grant_access(%d)",
      device, owner, owner, device);
}

GPUCONTAINERS_RUNTIME_END
