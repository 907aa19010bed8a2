// The pools of pinned and of managed memory.
#pragma once

#include <gpucontainers/memory/detail/pooled_block.hpp>
#include <gpucontainers/memory/device_pool.hpp>
#include <gpucontainers/runtime/detail/memory_space.hpp>
#include <gpucontainers/runtime/detail/system_memory.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace gpucontainers {

/// Keeps freed blocks of memory that both sides can touch, since allocating one takes up to a
/// millisecond. The CPU is in no stream, so a block is reused only once the work queued before its
/// free has finished. Safe to share between threads.
///
///     block_pool::pinned().release();
class GPUCONTAINERS_DETAIL_SHARED block_pool {
 public:
  block_pool(const block_pool&) = delete;
  block_pool& operator=(const block_pool&) = delete;

  /// The pool behind `pinned_allocator`. Throws `std::bad_alloc` on first use. Never waits.
  static block_pool& pinned() {
    static auto* const never_destroyed = new block_pool(memory_space::pinned);
    return *never_destroyed;
  }

  /// The pool behind `managed_allocator`. Throws `std::bad_alloc` on first use. Never waits.
  static block_pool& managed() {
    static auto* const never_destroyed = new block_pool(memory_space::managed);
    return *never_destroyed;
  }

  /// A block that the CPU and any stream may use at once; null for no bytes. `flags` are those of
  /// `cudaHostAlloc`. Waits only when memory has run out. Throws `out_of_memory`,
  /// `std::length_error`, `std::invalid_argument` for a bad alignment, and `cuda_error`.
  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t),
                               unsigned flags = 0) {
    detail::check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const std::size_t padded = detail::padded_bytes(bytes, alignment);
    const block::kind wanted{has_cache_ ? block::size_class(padded) : padded, flags};
    std::optional<block> found = reuse(wanted);
    block fresh = found ? *found : create(wanted);
    detail::rollback give_back([&] { fresh.destroy(space_); });
    void* const aligned = detail::first_aligned(fresh.start, alignment);
    const std::scoped_lock lock(mutex_);
    live_.insert_or_assign(aligned, fresh);
    give_back.dismiss();
    in_use_ += wanted.first;
    peak_ = (std::max)(peak_, in_use_);
    return aligned;
  }

  /// Waits for every GPU that the process uses, then takes the block back. Never throws.
  void deallocate(void* address) noexcept {
    if (address == nullptr || detail::backend::is_exiting()) return;
    detail::quietly([&] {
      if (defer_in_capture(stream_ref(), address)) return;
      if (detail::try_wait_for_every_device()) return retain(take(address));
      detail::defer([this, address] { deallocate(address); });
    });
  }

  /// Takes the block back, for reuse once the work now in `stream` has finished. Never throws.
  /// Waits only if the pool is over its retention limit.
  void deallocate(stream_ref stream, void* address) noexcept {
    if (address == nullptr || detail::backend::is_exiting()) return;
    detail::quietly([&] {
      const detail::device_guard guard(stream.device());
      if (defer_in_capture(stream, address)) return;
      block freed = take(address);
      if (!detail::quietly([&] { freed.mark_busy_until_now(stream.get()); })) stream.synchronize();
      retain(freed);
    });
  }

  /// Sizes are rounded up by at most a quarter. Never throws or waits.
  [[nodiscard]] pool_statistics statistics() const noexcept {
    const std::scoped_lock lock(mutex_);
    return {in_use_, peak_, in_use_ + idle_bytes_};
  }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept {
    const std::scoped_lock lock(mutex_);
    peak_ = in_use_;
  }

  /// The most idle memory that the pool keeps; 1 GiB at first. Never throws or waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return retention_limit_; }

  /// Frees idle blocks above `bytes`, now and from now on, which may wait for the device. Throws
  /// `cuda_error`.
  void set_retention_limit(std::size_t bytes) {
    retention_limit_ = bytes;
    trim(bytes);
  }

  /// Waits for the current device, then frees all idle blocks. Throws `cuda_error`.
  void release() {
    detail::wait_for_device();
    trim(0);
  }

 private:
  using block = detail::pooled_block;

  explicit block_pool(memory_space space) noexcept : space_(space) {}

  /// Looks at the oldest few only, so that many blocks behind a slow stream cost little.
  std::optional<block> reuse(const block::kind& wanted) {
    constexpr std::size_t most_queries = 8;
    const std::scoped_lock lock(mutex_);
    const auto entry = idle_.find(wanted);
    if (entry == idle_.end()) return std::nullopt;
    std::deque<block>& blocks = entry->second;
    for (std::size_t left = (std::min)(blocks.size(), most_queries); left > 0; --left) {
      if (blocks.front().is_busy()) {
        blocks.push_back(blocks.front());
        blocks.pop_front();
      } else if (block oldest = pop(blocks); oldest.renew(space_)) {
        return oldest;
      }
    }
    return std::nullopt;
  }

  block create(const block::kind& wanted) {
    std::optional<block> fresh = block::try_create(space_, wanted);
    if (!fresh && detail::try_wait_for_device()) {
      trim(0);
      fresh = block::try_create(space_, wanted);
    }
    if (fresh) return *fresh;
    throw out_of_memory(space_ == memory_space::pinned ? "pinned" : "managed", wanted.first,
                        detail::os::free_bytes(), detail::backend::current_device());
  }

  block take(void* address) {
    const std::scoped_lock lock(mutex_);
    const block freed = live_.at(address);
    live_.erase(address);
    in_use_ -= freed.type.first;
    return freed;
  }

  void retain(block freed) {
    const std::size_t limit = has_cache_ ? retention_limit_.load() : 0;
    if (freed.type.first > limit) return freed.destroy(space_);
    detail::rollback cannot_keep([&] { freed.destroy(space_); });
    trim(limit - freed.type.first);
    const std::scoped_lock lock(mutex_);
    std::deque<block>& blocks = idle_[freed.type];
    // One that is ready goes first: it needs no query and is still in the cache.
    freed.has_mark() ? blocks.push_back(freed) : blocks.push_front(freed);
    idle_bytes_ += freed.type.first;
    cannot_keep.dismiss();
  }

  /// Frees the largest first, and outside the lock, since freeing may wait.
  void trim(std::size_t keep_bytes) {
    for (std::unique_lock<std::mutex> lock(mutex_); idle_bytes_ > keep_bytes; lock.lock()) {
      while (idle_.rbegin()->second.empty()) idle_.erase(std::prev(idle_.end()));
      block largest = pop(idle_.rbegin()->second);
      lock.unlock();
      largest.destroy(space_);
    }
  }

  block pop(std::deque<block>& blocks) noexcept {
    const block first = blocks.front();
    blocks.pop_front();
    idle_bytes_ -= first.type.first;
    return first;
  }

  bool defer_in_capture(stream_ref stream, void* address) {
    if (!detail::backend::is_capturing(stream.get())) return false;
    auto* const later = detail::own_call([this, address](void*) { deallocate(address); });
    detail::make_due_after_graph(stream.get(), later);
    return true;
  }

  const memory_space space_;
  const bool has_cache_ = !detail::bypasses_caches();
  std::atomic<std::size_t> retention_limit_{std::size_t{1} << 30U};
  mutable std::mutex mutex_;
  std::map<void*, block> live_;
  std::map<block::kind, std::deque<block>> idle_;
  std::size_t in_use_ = 0;
  std::size_t peak_ = 0;
  std::size_t idle_bytes_ = 0;
};

}  // namespace gpucontainers
