// Allocating and freeing on one device: which of its two sources serves a request, and where a
// freed block goes.
#pragma once

#include <gpucontainers/detail/memory/device_reserve.hpp>
#include <gpucontainers/detail/runtime/call.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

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

/// What `device_pool` is made of, and as documented there. Safe to share between threads.
class device_memory : public device_reserve {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED static device_memory& of(int device) {
    const int count = backend::device_count();
    if (device < 0 || device >= count) {
      throw_error<std::out_of_range>("there is no device %d among %d", device, count);
    }
    return *this_process().devices.get(device, count,
                                       [&] { return new device_memory(device, count); });
  }

  void* allocate(stream_ref stream, std::size_t bytes, std::size_t alignment) {
    const bool is_blocking = note_of(stream).is_blocking;
    return allocate_for(is_blocking ? requester::blocking : requester::stream_ordered, stream,
                        bytes, alignment);
  }

  /// Temporary memory for one call, to be freed by the stream form.
  void* allocate_scratch(stream_ref stream, std::size_t bytes, std::size_t alignment) {
    const bool is_default =
        stream.get() == backend::legacy_stream() || backend::is_per_thread(stream.get());
    return allocate_for(is_default ? requester::scratch : requester::stream_ordered, stream, bytes,
                        alignment);
  }

  void* allocate_sync(std::size_t bytes, std::size_t alignment) {
    const queue blocking = queue::blocking_on(device_);
    void* block = nullptr;
    rollback give_back([&] { deallocate(blocking.stream(), block); });
    run_call(blocking, [&] { block = allocate(blocking.allocator_stream(), bytes, alignment); });
    give_back.dismiss();
    return block;
  }

  /// Frees behind the work now in `stream`. A blocking caller has waited for the device and loses
  /// nothing by `cudaFree`, so then idle memory is trimmed.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate(stream_ref stream, void* address) noexcept {
    if (address == nullptr || backend::is_exiting()) return;
    quietly([&] {
      const device_guard guard(device_);
      if (recording* const graph = recording::of(stream)) return graph->keep(stream, address);
      if (!note_of(stream).is_block_alive && try_forget(address)) return;
      if (block_record* const block = take_record(address, true)) return free_block(stream, block);
      // Another DLL's pool made it for a container that is not ours. The driver takes either kind.
      backend::free_pooled(address, stream.get());
    });
  }

  GPUCONTAINERS_DETAIL_OUTLINED void deallocate_sync(void* address) noexcept {
    if (address != nullptr) retire(device_, free_after_wait{this, address});
  }

  /// For a block that cannot be freed now, with no CUDA call.
  GPUCONTAINERS_DETAIL_COLD void deallocate_later(void* address) {
    retire_later(device_, free_after_wait{this, address});
  }

  /// A block of the driver's pool outlives `cudaDeviceReset`. Freeing it now would start a new
  /// context in a program that is most likely about to end, so that is left to its next use of the
  /// device.
  void deallocate_after_reset(void* address) {
    if (!try_forget(address)) deallocate_later(address);
  }

  void note_access_from(int peer) noexcept { is_granted_[peer] = true; }

  [[nodiscard]] bool is_accessible_from(int peer) const noexcept {
    return peer == device_ || (0 <= peer && peer < device_count_ && is_granted_[peer]);
  }

 private:
  struct request {
    stream_ref stream;
    std::size_t bytes;
    std::size_t alignment;
    bool is_captured;
  };

  struct free_after_wait {
    void operator()() const noexcept {
      memory->deallocate(queue::blocking_on(memory->device_).stream_for_free(false), address);
    }

    device_memory* memory;
    void* address;
  };

  GPUCONTAINERS_DETAIL_COLD device_memory(int device, int device_count)
      : device_reserve(device),
        device_count_(device_count),
        is_granted_(new std::atomic<bool>[static_cast<std::size_t>(device_count)] {}) {}

  static bool is_captured(stream_ref stream) {
    return stream.get() != this_thread().uncaptured_stream && backend::is_capturing(stream.get());
  }

  /// Until the shared object that holds this code is unloaded. Then the next to allocate takes
  /// over.
  GPUCONTAINERS_DETAIL_UNSHARED static void listen_to_streams() noexcept {
    auto& listener = this_process().on_stream_event;
    if (listener.load(std::memory_order_relaxed) != nullptr) return;
    static const rollback stop([&] { listener = nullptr; });
    listener = [](stream_event what, backend::native_stream stream) noexcept {
      quietly([&] {
        device_memory* const memory = this_process().devices.find(backend::current_device());
        if (memory != nullptr) memory->handle(what, stream);
      });
    };
  }

  // Allocating.

  GPUCONTAINERS_DETAIL_OUTLINED void* allocate_for(requester who, stream_ref stream,
                                                   std::size_t bytes, std::size_t alignment) {
    check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const device_guard guard(device_);
    if (recording* const graph = recording::of(stream))
      return graph->allocate(stream, bytes, alignment);
    const request wanted{stream, bytes, alignment, is_captured(stream)};
    bool is_pooled = pool_ != nullptr && (who == requester::stream_ordered || wanted.is_captured);
    block_record* block = is_pooled ? try_pooled(wanted) : try_malloc(wanted, false);
    if (block == nullptr && !is_pooled) {
      is_pooled = who == requester::scratch && pool_ != nullptr && !may_keep(bytes);
      block = is_pooled ? try_pooled(wanted) : try_malloc(wanted, true);
    }
    if (block == nullptr) block = allocate_after_release(wanted, is_pooled);
    return in_use_.add(block, bytes, alignment);
  }

  [[nodiscard]] bool fits_stream_cache(std::size_t bytes) const noexcept {
    return has_caches_ && bytes <= threshold::stream_cached_block_bytes;
  }

  GPUCONTAINERS_DETAIL_OUTLINED block_record* try_pooled(const request& wanted) {
    std::size_t bytes = padded_bytes(wanted.bytes, wanted.alignment);
    if (!wanted.is_captured && fits_stream_cache(bytes)) {
      bytes = size_class(bytes).bytes;
      if (block_record* const kept = streams_.take(wanted.stream.get(), bytes)) return kept;
    }
    auto* const fresh =
        new block_record(wanted.is_captured ? block_source::graph_node : block_source::driver_pool);
    rollback drop([fresh] { delete fresh; });
    fresh->bytes = bytes;
    fresh->device = device_;
    if (wanted.is_captured) fresh->owner = backend::owning_context();
    fresh->start = backend::try_allocate_pooled(pool_, bytes, wanted.stream.get());
    if (fresh->start == nullptr) return nullptr;
    drop.dismiss();
    if (!has_small_block_.load(std::memory_order_relaxed)) keep_small_block();
    listen_to_streams();
    return fresh;
  }

  /// IPC opens a block at its start, so padding is the last resort: the driver aligns most blocks
  /// far better than it promises.
  GPUCONTAINERS_DETAIL_COLD block_record* try_malloc(const request& wanted, bool may_create) {
    for (const std::size_t bytes : {wanted.bytes, padded_bytes(wanted.bytes, wanted.alignment)}) {
      block_record* block =
          wanted.is_captured
              ? nullptr
              : mallocs_.try_reuse(bytes, 0, backend::stream_id(wanted.stream.get()));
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
    listen_to_streams();
    if (!has_caches_ || size_class(bytes).bytes == bytes) return mallocs_.try_create(bytes, 0);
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
        if (has_waited) release(is_thorough);
        if (has_waited && is_pooled) {
          if (block_record* const block = try_pooled(wanted)) return block;
          if (try_wait_for_device()) backend::trim_pool(pool_, 0);
        }
        if (block_record* const block = try_malloc(wanted, true)) return block;
      }
    }
    throw out_of_memory("device", padded_bytes(wanted.bytes, wanted.alignment),
                        backend::free_device_bytes(), device_);
  }

  // Freeing.

  GPUCONTAINERS_DETAIL_OUTLINED block_record* take_record(const void* address,
                                                          bool is_alive) noexcept {
    return in_use_.take(address, [&](const block_record& each) {
      return each.source <= block_source::graph_node && each.device == device_ &&
             each.is_alive() == is_alive;
    });
  }

  /// Whether `address` is that of a block that a reset took. Makes no call that starts a context.
  ///
  /// A live block may have the same address, and only a container knows whose free this is. So of
  /// two other frees the first forgets and the second frees, which is safe in either order.
  bool try_forget(const void* address) {
    block_record* const dead = take_record(address, false);
    if (dead == nullptr) return false;
    dead->source == block_source::cached_malloc ? mallocs_.destroy(dead) : delete dead;
    return true;
  }

  void free_block(stream_ref stream, block_record* block) {
    const bool has_waited = note_of(stream).is_blocking;
    const bool is_malloc = block->source == block_source::cached_malloc;
    const bool is_large = block->bytes >= threshold::fresh_query_bytes;
    is_malloc ? free_malloc(stream, block, has_waited) : free_pooled(stream, block, has_waited);
    if (has_waited) trim(is_large, is_malloc ? nullptr : stream.get());
  }

  void free_pooled(stream_ref stream, block_record* block, bool has_waited) {
    rollback lost([block] { delete block; });
    bool is_kept = false;
    if (block->source == block_source::driver_pool && !has_waited &&
        fits_stream_cache(block->bytes) && !is_captured(stream)) {
      if (is_over_limit()) {
        streams_.flush(stream.get());
      } else {
        is_kept = streams_.try_keep(stream.get(), block);
      }
    }
    if (has_waited && !has_caches_) show_wait_to_sanitizer(stream.get());
    lost.dismiss();
    if (!is_kept) streams_.free_on(stream.get(), block);
  }

  GPUCONTAINERS_DETAIL_COLD void free_malloc(stream_ref stream, block_record* block,
                                             bool has_waited) {
    block->last_use.reset();
    rollback lost([block] { delete block; });
    if (is_captured(stream)) {
      // Any replay may use the block, and so may work from before the capture.
      detail::retire_later(
          device_, [this, block] { mallocs_.destroy(block); }, stream.get());
      return lost.dismiss();
    }
    // An allocator that wraps ours may have queued work since the wait.
    if (!has_waited || !backend::is_done(stream.get())) {
      block->last_use.set(stream, backend::stream_id(stream.get()));
    }
    // With no pool, a program that only uses streams could never trim.
    const bool is_kept = has_waited ? try_wait_for_owner(block->owner) : pool_ != nullptr;
    lost.dismiss();
    if (!has_caches_ || !is_kept) return mallocs_.destroy(block);
    if (!has_waited) streams_.freed_bytes.fetch_add(block->bytes, std::memory_order_relaxed);
    mallocs_.keep(block);
  }

  const int device_count_;
  std::atomic<bool>* is_granted_;  // One for each device. Like the pool, never destroyed.
};

GPUCONTAINERS_DETAIL_END
