// Blocks of a driver pool, kept for the stream that freed them.
#pragma once

#include <gpucontainers/detail/memory/idle_blocks.hpp>
#include <gpucontainers/detail/runtime/block_table.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// A stream's later work follows its earlier work, so it can reuse its own blocks with no event and
/// no call to the pool. Streams are known by their ids, which unlike handles are never issued
/// again. No stream given to a member may be in a capture, and the pool's device must be current.
class stream_caches {
 public:
  static constexpr unsigned stream_count = 64;
  static constexpr std::size_t blocks_each = 1024;

  /// A block of that size class, or null.
  block_record* take(backend::native_stream stream, std::size_t bytes) {
    const key wanted = key_of(stream);
    const unsigned index = find(wanted, wanted);
    if (index == stream_count) return nullptr;
    const std::scoped_lock lock(slots_[index].mutex);
    if (keys_[index] != wanted) return nullptr;
    return slots_[index].held->take(bytes, [](const block_record& /*block*/) { return true; });
  }

  /// Makes room by freeing the stream's oldest blocks. False if other streams have all the slots.
  bool try_keep(backend::native_stream stream, block_record* block) {
    const key wanted = key_of(stream);
    unsigned index = find(wanted, wanted);
    if (index == stream_count) index = claim(wanted);
    if (index == stream_count) return false;
    const std::scoped_lock lock(slots_[index].mutex);
    if (keys_[index] != wanted) return false;
    idle_blocks& held = *slots_[index].held;
    while (held.size() == blocks_each ||
           held.bytes() + block->bytes > threshold::stream_cache_bytes) {
      free_on(stream, held.remove(held.oldest()));
    }
    held.keep(block);
    return true;
  }

  /// Gives a block back to the driver's pool.
  GPUCONTAINERS_DETAIL_OUTLINED void free_on(backend::native_stream stream, block_record* block) {
    const rollback drop([block] { recycle(block); });
    freed_bytes.fetch_add(block->bytes, std::memory_order_relaxed);
    backend::free_pooled(block->start, stream);
  }

  /// Frees the blocks of one stream in its order. Never waits.
  GPUCONTAINERS_DETAIL_COLD void flush(backend::native_stream stream) {
    const key wanted = key_of(stream);
    for (unsigned index = 0; index < stream_count; ++index) {
      if (keys_[index] != wanted) continue;
      const std::scoped_lock lock(slots_[index].mutex);
      if (keys_[index] == wanted) free_list_on(stream, vacate(index, nullptr));
    }
  }

  /// Frees the blocks of every stream. Those may be gone, so this takes a wait for the device,
  /// which must begin after the blocks have left their slots.
  GPUCONTAINERS_DETAIL_COLD void flush_all() {
    was_full_ = false;
    if (is_empty()) return;
    const backend::context current = backend::owning_context();
    block_record* taken = nullptr;
    for (unsigned index = 0; index < stream_count; ++index) {
      const std::scoped_lock lock(slots_[index].mutex);
      // The wait covers no other context.
      const backend::context& owner = slots_[index].owner;
      if (keys_[index] != no_stream && (owner == current || !backend::is_alive(owner))) {
        taken = vacate(index, taken);
      }
    }
    retire(backend::current_device(), [this, taken] {
      auto* const idle = backend::spare_stream();
      free_list_on(idle, taken);
      backend::synchronize(idle);  // The pool gives back only what it has seen freed.
    });
  }

  [[nodiscard]] bool is_empty() const noexcept {
    for (const auto& each : keys_) {
      if (each != no_stream) return false;
    }
    return true;
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::size_t idle_bytes() {
    std::size_t total = 0;
    for (unsigned index = 0; index < stream_count; ++index) {
      if (keys_[index].load(std::memory_order_relaxed) == no_stream) continue;
      const std::scoped_lock lock(slots_[index].mutex);
      total += slots_[index].held->bytes();
    }
    return total;
  }

  /// Whether a stream has found no slot. Nothing tells when a raw stream ends, so it keeps its own.
  [[nodiscard]] bool was_full() const noexcept { return was_full_; }

  /// What has become idle outside these caches since the owner last set it to zero.
  std::atomic<std::size_t> freed_bytes{0};

 private:
  using key = unsigned long long;
  static constexpr key no_stream = 0;

  struct alignas(64) slot {
    std::mutex mutex;
    backend::context owner{};
    /// Made by the first stream to have the slot, and like the pool never destroyed.
    idle_blocks* held = nullptr;
  };

  static key key_of(backend::native_stream stream) { return backend::stream_id(stream) + 1; }

  /// The first slot that has `wanted`, from where those of `stream` begin; else `stream_count`.
  [[nodiscard]] unsigned find(key stream, key wanted) const noexcept {
    for (unsigned step = 0; step < stream_count; ++step) {
      const auto index = static_cast<unsigned>((stream + step) % stream_count);
      if (keys_[index].load(std::memory_order_relaxed) == wanted) return index;
    }
    return stream_count;
  }

  GPUCONTAINERS_DETAIL_COLD unsigned claim(key stream) {
    const backend::context current = backend::owning_context();
    for (unsigned index = 0; (index = find(stream, no_stream)) != stream_count;) {
      slot& vacant = slots_[index];
      const std::scoped_lock lock(vacant.mutex);
      if (keys_[index] != no_stream) continue;
      if (vacant.held == nullptr && !quietly([&] { vacant.held = new idle_blocks; })) break;
      keys_[index] = stream;
      vacant.owner = current;
      return index;
    }
    was_full_ = true;
    return stream_count;
  }

  /// Under the slot's lock. Returns its blocks in front of `list`.
  block_record* vacate(unsigned index, block_record* list) noexcept {
    keys_[index] = no_stream;
    for (idle_blocks& held = *slots_[index].held; held.size() != 0;) {
      block_record* const block = held.remove(held.oldest());
      block->next_in_table = std::exchange(list, block);
    }
    return list;
  }

  void free_list_on(backend::native_stream stream, block_record* list) noexcept {
    while (list != nullptr) {
      block_record* const block = list;
      list = block->next_in_table;
      quietly([&] { free_on(stream, block); });
    }
  }

  // Apart from the slots, so that a search reads nothing that other streams keep writing.
  alignas(64) std::atomic<key> keys_[stream_count] = {};
  std::atomic<bool> was_full_{false};
  slot slots_[stream_count];
};

GPUCONTAINERS_RUNTIME_END
