// The steps of a container's allocation and free that depend on no type. `buffer` takes them.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>
#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

/// While it lives, the thread's pools count their blocks against no label: the caller will.
class own_accounting {
 public:
  /// The last block that a pool has handed out meanwhile, or null.
  block_record* last_block = nullptr;

 private:
  scoped_value<own_accounting*> in_thread_{this_thread().allocation, this};
};

/// Lives while a container calls its allocator. It makes the container's device current, and allows
/// `cudaMalloc` during a capture.
class allocation_guard : public own_accounting {
 public:
  allocation_guard(const stream_info& on, memory_space space);

  /// The container's stream with its device looked up, and what the allocator is to be given.
  [[nodiscard]] const stream_info& on() const noexcept { return on_; }
  [[nodiscard]] stream_info stream_for_allocator() const;
  /// The graph capture that is in progress, or zero.
  [[nodiscard]] unsigned long long capture() const noexcept { return capture_; }

 private:
  stream_info on_;
  device_guard guard_;
  unsigned long long capture_;
  /// A user's allocator may call `cudaMalloc`, which would otherwise spoil the capture.
  backend::relaxed_capture_mode relaxed_;
};

/// Makes a block a container's, in the current context. It keeps the record `from_pool`, if
/// that is of just this block. Any other gets a new one.
block_record* claim_block(void* address, std::size_t bytes, memory_space space,
                          const stream_info& on, unsigned long long capture,
                          block_record* from_pool);

/// For a block that has grown or shrunk where it is.
void resize_block(block_record& block, std::size_t bytes) noexcept;

/// From now on no view or graph may refer to the block. It may be null, as in the next.
void hide_block(block_record* block) noexcept;

/// Ends the claim on a hidden block, just before it goes back to its allocator.
void unclaim_block(block_record* block) noexcept;

/// Stands for the block of a container that has none, so that a graph can tell when it takes one.
class block_placeholder {
 public:
  block_placeholder() = default;
  block_placeholder(const block_placeholder&) = delete;
  block_placeholder& operator=(const block_placeholder&) = delete;
  ~block_placeholder() { reset(); }

  /// Made on first use, perhaps by several threads at once. It is in no table.
  [[nodiscard]] const block_record& record() const;
  [[nodiscard]] bool is_in_use() const noexcept {
    return record_.load(std::memory_order_relaxed) != nullptr;
  }

  /// To a graph, this is the free of a block.
  void reset() noexcept {
    if (is_in_use()) end();
  }
  void swap(block_placeholder& other) noexcept {
    if (is_in_use() || other.is_in_use()) record_ = other.record_.exchange(record_);
  }

 private:
  void end() noexcept;

  mutable std::atomic<block_record*> record_{nullptr};
};

/// How a block can be freed.
enum class free_method : std::uint8_t {
  now,
  /// A capture stands in the way.
  later,
  /// The green context that it was made under is gone, and perhaps the stream with it. The memory
  /// is not, and work may still be running on it.
  without_stream,
  /// After `cudaDeviceReset` or at exit: its stream is gone, and most likely the memory too.
  abandon,
};

/// A capture can record only the free of a block that is a node of its own graph, and only if the
/// allocator `frees_in_stream_order`.
free_method choose_free_method(const block_record& block, const stream_info& on,
                               bool frees_in_stream_order);

/// What an allocator's `deallocate` is given.
stream_info stream_for_free(stream_info on, const block_record* block) noexcept;

/// Waits until no GPU work can be using a container's memory. False if the container is blocking
/// and a capture stands in the way. `block` may be null.
bool try_wait_until_unused(const block_record* block, memory_space space, const stream_info& on);

/// Throws if `on` is being captured, unless that is the capture that the container was `made_in`.
void check_not_captured_since(const stream_info& on, unsigned long long made_in);

/// What `to` becomes on taking over memory whose work is on `from`, ordered behind that work.
stream_info hand_over(memory_space space, const stream_info& from, stream_info to);

GPUCONTAINERS_RUNTIME_END
