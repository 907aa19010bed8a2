// The pools of pinned and of managed memory.
#pragma once

#include <gpucontainers/detail/memory/block_cache.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>
#include <gpucontainers/detail/runtime/system_memory.hpp>

#include <atomic>
#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Keeps freed blocks of memory that both sides can touch, since allocating one takes up to a
/// millisecond. The CPU is in no stream, so a block is reused only once the work queued before its
/// free has finished. Safe to share between threads.
///
///     block_pool::pinned().release();
class block_pool {
 public:
  block_pool(const block_pool&) = delete;
  block_pool& operator=(const block_pool&) = delete;

  /// The pool behind `pinned_allocator`. Throws `std::bad_alloc` on first use. Never waits.
  static block_pool& pinned() {
    return *detail::this_process().pinned_pool.get([] { return new block_pool(source::pinned); });
  }

  /// The pool behind `managed_allocator`. Throws `std::bad_alloc` on first use. Never waits.
  static block_pool& managed() {
    return *detail::this_process().managed_pool.get([] { return new block_pool(source::managed); });
  }

  /// A block that the CPU and any stream may use at once; null for no bytes. `flags` are those of
  /// `cudaHostAlloc`. Waits only when memory has run out. Throws `out_of_memory`,
  /// `std::length_error`, `std::invalid_argument` for a bad alignment, and `cuda_error`.
  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t),
                               unsigned flags = 0) {
    detail::check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const std::size_t padded = detail::padded_bytes(bytes, alignment);
    detail::block_record* block = cache_.try_reuse(padded, flags, detail::fence::no_stream);
    if (block == nullptr) {
      block = create(padded, flags);
    } else if (source_ == source::managed) {
      detail::rollback give_back([&] { cache_.destroy(block); });
      detail::backend::advise(block->start, block->bytes, memory_advice::none, block->device);
      give_back.dismiss();
    }
    return in_use_.add(block, bytes, alignment);
  }

  /// Waits for every GPU that the process uses, then takes the block back. Never throws.
  void deallocate(void* address) noexcept {
    if (needs_free(stream_ref(), address))
      detail::retire(detail::every_device, free_after_wait{this, address});
  }

  /// Takes the block back, for reuse once the work now in `stream` has finished. Never throws.
  /// Waits only if the pool is over its retention limit.
  void deallocate(stream_ref stream, void* address) noexcept {
    if (!needs_free(stream, address)) return;
    detail::quietly([&] { keep(address, &stream); });
  }

  /// Never throws or waits.
  [[nodiscard]] pool_statistics statistics() const noexcept {
    return in_use_.statistics(cache_.reserved_bytes());
  }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept { in_use_.reset_peak(); }

  /// The most idle memory that the pool keeps; 1 GiB at first. Never throws or waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return retention_limit_; }

  /// Frees idle blocks above `bytes`, now and from now on, which may wait for the device. Throws
  /// `cuda_error`.
  void set_retention_limit(std::size_t bytes) {
    retention_limit_ = bytes;
    cache_.trim(bytes);
  }

  /// Waits for the current device, then frees all idle blocks. Throws `cuda_error`.
  void release() {
    detail::wait_for_device();
    cache_.trim(0);
  }

 private:
  using source = detail::block_source;

  struct free_after_wait {
    void operator()() const { pool->keep(address, nullptr); }

    block_pool* pool;
    void* address;
  };

  explicit block_pool(source from) : source_(from), cache_(from) {}

  [[nodiscard]] std::size_t keepable_bytes() const noexcept {
    return has_cache_ ? retention_limit_.load() : 0;
  }

  detail::block_record* create(std::size_t bytes, unsigned flags) {
    if (auto* const block = cache_.try_create_rounded(bytes, flags, keepable_bytes())) return block;
    if (detail::try_wait_for_device()) {
      cache_.trim(0);
      if (auto* const block = cache_.try_create(bytes, flags)) return block;
    }
    throw out_of_memory(source_ == source::pinned ? "pinned" : "managed", bytes,
                        detail::os::free_bytes(), detail::backend::current_device());
  }

  detail::block_record* take(const void* address, bool is_alive) noexcept {
    return in_use_.take(address, [&](const detail::block_record& each) {
      return each.source == source_ && each.is_alive() == is_alive;
    });
  }

  /// As `device_memory::try_forget`.
  friend bool try_forget(block_pool& pool, const void* address) {
    detail::block_record* const dead = pool.take(address, false);
    if (dead != nullptr) pool.cache_.destroy(dead);
    return dead != nullptr;
  }

  /// False if a reset took the block, or if it now waits for the end of a graph.
  bool needs_free(stream_ref stream, void* address) noexcept {
    if (address == nullptr || detail::backend::is_exiting()) return false;
    bool is_needed = false;
    detail::quietly([&] {
      if (try_forget(*this, address)) return;
      const detail::device_guard guard(stream.device());
      is_needed = !detail::backend::is_capturing(stream.get());
      if (!is_needed)
        detail::retire_later(detail::every_device, free_after_wait{this, address}, stream.get());
    });
    return is_needed;
  }

  void keep(const void* address, const stream_ref* busy_on) {
    detail::block_record* const block = take(address, true);
    if (block == nullptr) return;
    detail::rollback lost([block] { delete block; });
    if (busy_on != nullptr) {
      block->last_use.set(*busy_on);
      static_cast<void>(
          block->last_use.is_done());  // If it is, the block is the next to be reused.
    }
    const bool is_kept = busy_on != nullptr || detail::try_wait_for_owner(block->owner);
    lost.dismiss();
    is_kept ? cache_.keep(block) : cache_.destroy(block);
    cache_.trim(keepable_bytes());
  }

  const source source_;
  const bool has_cache_ = !detail::bypasses_caches();
  std::atomic<std::size_t> retention_limit_{std::size_t{1} << 30U};
  detail::block_cache cache_;
  detail::blocks_in_use in_use_;
};

GPUCONTAINERS_NAMESPACE_END
