// Small blocks of a driver pool, kept for the stream that freed them.
#pragma once

#include <gpucontainers/runtime/detail/device.hpp>
#include <gpucontainers/runtime/detail/thresholds.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

namespace gpucontainers::detail {

/// A stream's later work follows its earlier work, so it can reuse its own blocks with no event and
/// no call to the pool. Streams are known by their ids, which unlike handles are never issued
/// again. No stream given to a member may be in a capture, and the pool's device must be current.
class stream_caches {
 public:
  static constexpr unsigned stream_count = 64;
  static constexpr unsigned blocks_each = 32;

  /// A block of exactly that size, or null.
  void* take(backend::native_stream stream, std::size_t bytes) {
    const key wanted = key_of(stream);
    const unsigned index = find(wanted, wanted);
    if (index == stream_count) return nullptr;
    const std::scoped_lock lock(slots_[index].mutex);
    return keys_[index] == wanted ? slots_[index].held.take(bytes) : nullptr;
  }

  /// Makes room by freeing the stream's oldest blocks. False if other streams have all the slots.
  bool try_keep(backend::native_stream stream, void* address, std::size_t bytes) {
    const key wanted = key_of(stream);
    unsigned index = find(wanted, wanted);
    if (index == stream_count) index = claim(wanted);
    if (index == stream_count) return false;
    const std::scoped_lock lock(slots_[index].mutex);
    if (keys_[index] != wanted) return false;
    stack& held = slots_[index].held;
    while (held.count == blocks_each || held.bytes + bytes > threshold::stream_cache_bytes) {
      backend::free_pooled(held.remove(0), stream);
    }
    held.blocks[held.count++] = {address, bytes};
    held.bytes += bytes;
    return true;
  }

  /// Frees the blocks of one stream in its order. Never waits.
  GPUCONTAINERS_DETAIL_COLD void flush(backend::native_stream stream) {
    const key wanted = key_of(stream);
    for (unsigned index = 0; index < stream_count; ++index) {
      if (keys_[index] != wanted) continue;
      const std::scoped_lock lock(slots_[index].mutex);
      if (keys_[index] == wanted) vacate(index).free_on(stream);
    }
  }

  /// Frees the blocks of every stream. Those may be gone, so this takes a wait for the device,
  /// which must begin after the blocks have left their slots.
  GPUCONTAINERS_DETAIL_COLD void flush_all() {
    was_full_ = false;
    if (is_empty()) return;
    const backend::context current = backend::current_context();
    auto* const taken = new stack[stream_count];
    for (unsigned index = 0; index < stream_count; ++index) {
      const std::scoped_lock lock(slots_[index].mutex);
      // The wait covers no other context.
      const backend::context& owner = slots_[index].owner;
      if (owner == current || !backend::is_alive(owner)) taken[index] = vacate(index);
    }
    free_after_wait(backend::current_device(), taken);
  }

  [[nodiscard]] bool is_empty() const noexcept {
    for (const auto& each : keys_) {
      if (each != no_stream) return false;
    }
    return true;
  }

  /// Whether a stream has found no slot. Nothing tells when a raw stream ends, so it keeps its own.
  [[nodiscard]] bool was_full() const noexcept { return was_full_; }

 private:
  using key = unsigned long long;
  static constexpr key no_stream = 0;

  struct stack {
    struct block {
      void* address;
      std::size_t bytes;
    };

    void* take(std::size_t wanted) noexcept {
      for (unsigned index = count; index-- > 0;) {
        if (blocks[index].bytes == wanted) return remove(index);
      }
      return nullptr;
    }

    void* remove(unsigned index) noexcept {
      const block found = blocks[index];
      std::copy(blocks + index + 1, blocks + count--, blocks + index);
      bytes -= found.bytes;
      return found.address;
    }

    void free_on(backend::native_stream stream) {
      while (count != 0) backend::free_pooled(remove(count - 1), stream);
    }

    unsigned count = 0;
    std::size_t bytes = 0;
    block blocks[blocks_each] = {};
  };

  struct slot {
    std::mutex mutex;
    backend::context owner{};
    stack held;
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
    const backend::context current = backend::current_context();
    for (unsigned index = 0; (index = find(stream, no_stream)) != stream_count;) {
      const std::scoped_lock lock(slots_[index].mutex);
      if (keys_[index] != no_stream) continue;
      keys_[index] = stream;
      slots_[index].owner = current;
      return index;
    }
    was_full_ = true;
    return stream_count;
  }

  /// Under the slot's lock.
  stack vacate(unsigned index) noexcept {
    keys_[index] = no_stream;
    return std::exchange(slots_[index].held, stack{});
  }

  /// Owns `taken`. After a CUDA failure the blocks are left alone: the GPU may be using them.
  GPUCONTAINERS_DETAIL_COLD static void free_after_wait(int device, stack* taken) {
    rollback drop([taken] { delete[] taken; });
    const device_guard guard(device);
    if (!try_wait_for_device()) {
      defer([device, taken] { quietly([&] { free_after_wait(device, taken); }); });
      return drop.dismiss();
    }
    auto* const idle = stream_after_wait(backend::legacy_stream());
    for (unsigned index = 0; index < stream_count; ++index) taken[index].free_on(idle);
    backend::synchronize(idle);  // The pool gives back only what it has seen freed.
  }

  // Apart from the slots, so that a search reads nothing that other streams keep writing.
  std::atomic<key> keys_[stream_count] = {};
  std::atomic<bool> was_full_{false};
  slot slots_[stream_count];
};

}  // namespace gpucontainers::detail
