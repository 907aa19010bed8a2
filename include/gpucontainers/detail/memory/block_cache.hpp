// The cache of whole allocations, whether of device, pinned or managed memory. Making or freeing
// one takes from microseconds to a millisecond, and freeing waits for the device.
#pragma once

#include <gpucontainers/detail/memory/idle_allowance.hpp>
#include <gpucontainers/detail/memory/idle_blocks.hpp>
#include <gpucontainers/detail/memory/pools.hpp>
#include <gpucontainers/detail/runtime/block_owner.hpp>
#include <gpucontainers/detail/runtime/block_table.hpp>
#include <gpucontainers/detail/runtime/labels.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>

GPUCONTAINERS_RUNTIME_BEGIN

/// What a block goes by if the program has asked a pool for it directly, under no label.
inline default_label direct_label("(pool)");

/// The blocks that one pool has handed out. Safe to share between threads.
class blocks_in_use {
 public:
  explicit blocks_in_use(memory_space space) noexcept : space_(space) {}

  /// Whom to count the next block against: the thread's label or `fallback`, or null if the caller
  /// counts it.
  holder* next_holder(default_label& fallback, int device) const {
    if (this_thread().allocation != nullptr) return nullptr;
    return &fallback.unless(nullptr).holder_in(space_, device);
  }

  /// Counts `bytes` as in use ahead of `add`, unless that would pass `limit`. Returns the new
  /// total, or zero.
  std::size_t try_reserve(std::size_t bytes, std::size_t limit) noexcept {
    std::size_t used = bytes_.load(std::memory_order_relaxed);
    do {
      if (bytes > excess_over(limit, used)) return 0;
    } while (!bytes_.compare_exchange_weak(used, used + bytes, std::memory_order_relaxed));
    return used + bytes;
  }
  void unreserve(std::size_t bytes) noexcept { bytes_.fetch_sub(bytes, std::memory_order_relaxed); }

  /// `used` is what `try_reserve` returned, if that was called.
  void* add(block_record* block, std::size_t bytes, std::size_t alignment, holder* charged,
            std::size_t used = 0) noexcept {
    void* const address = block->address = first_aligned(block->start, alignment);
    block->bytes_asked = bytes;
    block->bytes_in_use = padded_bytes(bytes, alignment);
    if (used == 0)
      used = bytes_.fetch_add(block->bytes_in_use, std::memory_order_relaxed) + block->bytes_in_use;
    block->charged = charged;
    if (charged != nullptr) {
      charged->add(bytes);
    } else {
      this_thread().allocation->last_block = block;
    }
    table_.add(block);
    std::size_t peak = peak_.load(std::memory_order_relaxed);
    while (peak < used && !peak_.compare_exchange_weak(peak, used, std::memory_order_relaxed)) {
    }
    return address;
  }

  /// As `block_table::take`.
  template <class Filter>
  block_record* take(const void* address, std::size_t bytes, const Filter& accepts) noexcept {
    block_record* const block = table_.take(address, bytes, [&](const block_record& each) {
      return !each.is_claimed && accepts(each);
    });
    if (block == nullptr) return nullptr;
    unreserve(block->bytes_in_use);
    if (block->charged != nullptr)
      std::exchange(block->charged, nullptr)->remove(block->bytes_asked);
    return block;
  }

  [[nodiscard]] pool_statistics statistics(std::size_t reserved) const noexcept {
    return {bytes_, peak_, reserved};
  }
  void reset_peak() noexcept { peak_ = bytes_.load(); }

 private:
  const memory_space space_;
  block_table& table_ = block_table::instance();
  std::atomic<std::size_t> bytes_{0};
  std::atomic<std::size_t> peak_{0};
};

/// Blocks are never split. For device memory that device must be current. Safe to share between
/// threads.
class block_cache {
 public:
  explicit block_cache(block_source source) noexcept : source_(source) {}

  /// An idle block that the CPU and any stream may use, or with a `stream_id` that stream; or null.
  /// Waiting for another stream instead would tie the caller to work that is none of its own.
  GPUCONTAINERS_DETAIL_COLD block_record* try_reuse(std::size_t bytes, unsigned flags,
                                                    unsigned long long stream_id) {
    // Another context's block would end with that context.
    const backend::context current = backend::owning_context();
    const std::scoped_lock lock(mutex_);
    return idle_.take(bytes, [&](block_record& block) {
      return block.flags == flags && block.owner == current &&
             (block.last_use.is_on(stream_id) || block.last_use.is_done());
    });
  }

  /// Null when memory has run out. Never waits.
  GPUCONTAINERS_DETAIL_COLD block_record* try_create(std::size_t bytes, unsigned flags) {
    const bool is_pinned = source_ == block_source::pinned;
    void* const start = is_pinned ? backend::try_allocate_pinned(bytes, flags)
                        : source_ == block_source::managed ? backend::try_allocate_managed(bytes)
                                                           : backend::try_allocate_device(bytes);
    if (start == nullptr) return nullptr;
    rollback give_back([&] { free_to_driver(start); });
    block_record* const fresh = attach(start, bytes, flags);
    give_back.dismiss();
    return fresh;
  }

  /// A record for a block that was allocated under the current context.
  GPUCONTAINERS_DETAIL_COLD block_record* attach(void* start, std::size_t bytes,
                                                 unsigned flags = 0) {
    const int device = backend::current_device();
    const backend::context owner = backend::owning_context();
    block_record* const fresh = block_table::instance().create(source_);
    fresh->start = start;
    fresh->flags = flags;
    fresh->device = device;
    fresh->owner = owner;
    reserved_ += fresh->bytes = bytes;
    return fresh;
  }

  /// Drops the record of a block that is not idle, and returns its memory.
  void* detach(block_record* block) noexcept {
    void* const start = block->start;
    reserved_ -= block->bytes;
    recycle(block);
    return start;
  }

  /// The same, but rounded up for the sake of later requests if that comes to at most `keepable`.
  block_record* try_create_rounded(std::size_t bytes, unsigned flags, std::size_t keepable) {
    const std::size_t rounded = size_class(bytes).bytes;
    block_record* const block =
        rounded != bytes && rounded <= keepable ? try_create(rounded, flags) : nullptr;
    return block != nullptr ? block : try_create(bytes, flags);
  }

  /// Takes a block that no work uses, or that only work up to its `last_use` does.
  GPUCONTAINERS_DETAIL_COLD void keep(block_record* block) noexcept {
    const std::scoped_lock lock(mutex_);
    idle_.keep(block);
  }

  /// Frees a block, which waits for the device, or forgets one that a reset took.
  GPUCONTAINERS_DETAIL_COLD void destroy(block_record* block) {
    const rollback drop([&] { detach(block); });
    if (!block->is_alive()) return;
    block->last_use.wait();
    free_to_driver(block->start);
  }

  /// Destroys idle blocks until at most `keep_bytes` are left, and those that a reset took.
  GPUCONTAINERS_DETAIL_COLD void trim(std::size_t keep_bytes) {
    for (std::unique_lock<std::mutex> lock(mutex_); idle_.size() != 0; lock.lock()) {
      block_record* const gone =
          idle_.oldest()->is_alive() ? idle_.excess(keep_bytes) : idle_.oldest();
      if (gone == nullptr) return;
      idle_.remove(gone);
      lock.unlock();
      destroy(gone);
    }
  }

  /// As `trim`, with no wait: the driver frees the blocks when `stream` is next awaited. Those that
  /// work may still use stay. Only for the memory of a device with pools.
  GPUCONTAINERS_DETAIL_COLD void trim_on(backend::native_stream stream, std::size_t keep_bytes) {
    const backend::context current = backend::owning_context();
    const std::scoped_lock lock(mutex_);
    block_record* next = idle_.oldest();
    for (std::size_t left = idle_.size(); left != 0 && idle_.bytes() > keep_bytes; --left) {
      block_record* const block = next;
      next = block->by_age.next;
      if (!(block->owner == current) || !block->last_use.is_done()) continue;
      backend::free_pooled(block->start, stream);
      detach(idle_.remove(block));
    }
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_OUTLINED std::size_t idle_bytes() const noexcept {
    const std::scoped_lock lock(mutex_);
    return idle_.bytes();
  }
  [[nodiscard]] std::size_t reserved_bytes() const noexcept { return reserved_; }

 private:
  void free_to_driver(void* start) const {
    source_ == block_source::pinned ? backend::free_pinned(start) : backend::free_device(start);
  }

  const block_source source_;
  mutable std::mutex mutex_;
  idle_blocks idle_;
  std::atomic<std::size_t> reserved_{0};
};

GPUCONTAINERS_RUNTIME_END
