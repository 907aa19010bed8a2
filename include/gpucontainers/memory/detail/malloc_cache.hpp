// Whole cudaMalloc blocks, kept by size and never split.
#pragma once

#include <gpucontainers/memory/detail/address_table.hpp>
#include <gpucontainers/memory/detail/caching.hpp>
#include <gpucontainers/runtime/event.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

namespace gpucontainers::detail {

/// One allocation of the driver's. A reset destroys it, and issues its address again.
struct whole_block : table_entry {
  /// Zero for a node of a graph, which has a record only so that it is never cached.
  std::size_t bytes = 0;
  void* start = nullptr;
  int device = backend::current_device();
  backend::context owner = backend::current_context();

  /// While `is_parked`, work on that stream up to `mark` may still use the block.
  bool is_parked = false;
  unsigned long long stream_id = 0;
  event mark{no_timing};

  struct links {
    whole_block* newer = nullptr;
    whole_block* older = nullptr;
  };
  links among_all;
  links in_class;
};

/// The blocks of one device, which must be current. Safe to share between threads.
class malloc_cache {
 public:
  /// An idle block that work queued on `stream` may use, or null. Not in a capture. Never waits.
  GPUCONTAINERS_DETAIL_COLD whole_block* try_reuse(stream_ref stream, std::size_t bytes) {
    const backend::context current = backend::current_context();
    const std::scoped_lock lock(mutex_);
    for (whole_block* each = classes_[size_class(bytes).number].newest; each != nullptr;
         each = each->in_class.older) {
      if (each->bytes < bytes || !(each->owner == current)) continue;
      // Waiting for another stream instead would tie this one to work that is none of its own.
      if (!each->is_parked || each->stream_id == backend::stream_id(stream.get()) ||
          each->mark.is_done()) {
        return remove(each);
      }
    }
    return nullptr;
  }

  /// Null when memory has run out. Never waits.
  GPUCONTAINERS_DETAIL_COLD whole_block* try_create(std::size_t bytes) {
    auto* const fresh = new whole_block;
    rollback drop([fresh] { delete fresh; });
    fresh->start = backend::try_allocate_device(bytes);
    if (fresh->start == nullptr) return nullptr;
    drop.dismiss();
    reserved_ += fresh->bytes = bytes;
    return fresh;
  }

  /// Takes a block that no work uses, or that only work up to its mark does.
  GPUCONTAINERS_DETAIL_COLD void keep(whole_block* block) noexcept {
    const std::scoped_lock lock(mutex_);
    all_.push(block, &whole_block::among_all);
    classes_[size_class(block->bytes).number].push(block, &whole_block::in_class);
    idle_ += block->bytes;
  }

  /// Frees a block, which waits for the device, or forgets one that a reset took.
  GPUCONTAINERS_DETAIL_COLD void destroy(whole_block* block) {
    const rollback drop([block] { delete block; });
    reserved_ -= block->bytes;
    if (!backend::is_alive(block->owner)) return;
    if (block->is_parked && !block->mark.is_done()) block->mark.synchronize();
    backend::free_device(block->start);
  }

  /// Destroys idle blocks until at most `keep_bytes` are left, and those that a reset took.
  GPUCONTAINERS_DETAIL_COLD void trim(std::size_t keep_bytes) {
    for (std::unique_lock<std::mutex> lock(mutex_); all_.oldest != nullptr; lock.lock()) {
      if (idle_ <= keep_bytes && backend::is_alive(all_.oldest->owner)) return;
      // One that cannot stay in any case must not push the others out first.
      whole_block* const gone = remove(all_.newest->bytes > keep_bytes ? all_.newest : all_.oldest);
      lock.unlock();
      destroy(gone);
    }
  }

  /// As `trim`, with no wait: the driver frees the blocks when `stream` is next awaited. Those that
  /// work may still use stay. Only for a device with pools.
  GPUCONTAINERS_DETAIL_COLD void trim_on(backend::native_stream stream, std::size_t keep_bytes) {
    const backend::context current = backend::current_context();
    const std::scoped_lock lock(mutex_);
    for (whole_block* next = all_.oldest; next != nullptr && idle_ > keep_bytes;) {
      whole_block* const block = std::exchange(next, next->among_all.newer);
      if (!(block->owner == current) || (block->is_parked && !block->mark.is_done())) continue;
      backend::free_pooled(block->start, stream);
      reserved_ -= block->bytes;
      delete remove(block);
    }
  }

  [[nodiscard]] std::size_t idle_bytes() const noexcept { return idle_; }
  [[nodiscard]] std::size_t reserved_bytes() const noexcept { return reserved_; }

 private:
  /// Idle blocks in the order of their frees.
  struct list {
    using member = whole_block::links whole_block::*;

    void push(whole_block* block, member links) noexcept {
      block->*links = {nullptr, newest};
      (newest != nullptr ? (newest->*links).newer : oldest) = block;
      newest = block;
    }

    void erase(const whole_block* block, member links) noexcept {
      const auto [newer, older] = block->*links;
      (newer != nullptr ? (newer->*links).older : newest) = older;
      (older != nullptr ? (older->*links).newer : oldest) = newer;
    }

    whole_block* newest = nullptr;
    whole_block* oldest = nullptr;
  };

  whole_block* remove(whole_block* block) noexcept {
    all_.erase(block, &whole_block::among_all);
    classes_[size_class(block->bytes).number].erase(block, &whole_block::in_class);
    idle_ -= block->bytes;
    return block;
  }

  std::mutex mutex_;
  list all_;
  list classes_[size_class::count];
  std::atomic<std::size_t> idle_{0};
  std::atomic<std::size_t> reserved_{0};
};

}  // namespace gpucontainers::detail
