// The pooled memory that a graph owns.
#pragma once

#include <gpucontainers/memory/device_pool.hpp>
#include <gpucontainers/runtime/detail/recording.hpp>
#include <gpucontainers/runtime/detail/stream_share.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace gpucontainers::detail {

/// The blocks that a body allocated and freed. A loop's body can have no allocations of its own,
/// and other graphs launch sooner without them. They are freed in the order of the captured stream,
/// which follows every launch.
class graph_memory {
 public:
  explicit graph_memory(const queue& on) : on_(on), share_(on) {}
  graph_memory(const graph_memory&) = delete;
  graph_memory& operator=(const graph_memory&) = delete;
  ~graph_memory() {
    if (blocks_.empty() || backend::is_exiting()) return;
    quietly([this] {
      device_pool& pool = device_pool::of(on_.device);
      if (!backend::is_alive(owner_)) {
        for (const block& each : blocks_) {
          deallocate_after_reset(pool, each.address, each.bytes, each.alignment);
        }
        return;
      }
      const device_guard guard(on_.device);
      const bool is_captured = backend::is_capturing(on_.handle);
      for (const block& each : blocks_) {
        is_captured ? defer_deallocate(pool, each.address, each.bytes, each.alignment)
                    : pool.deallocate(on_.stream(), each.address, each.bytes, each.alignment);
      }
    });
  }

  [[nodiscard]] const queue& on() const noexcept { return on_; }

 private:
  friend class graph_recording;

  struct block {
    void* address;
    std::size_t bytes;
    std::size_t alignment;
    /// Later work on this stream may use it again.
    backend::native_stream freed_on;
  };

  queue on_;
  stream_share share_;
  backend::context owner_ = backend::current_context();
  std::vector<block> blocks_;
};

/// The thread's recording, for as long as it lives. Its stream is being captured.
class graph_recording final : public recording {
 public:
  explicit graph_recording(graph_memory& memory)
      : recording(memory.on().stream()), memory_(memory), outer_(std::exchange(current(), this)) {}
  ~graph_recording() { current() = outer_; }

  void* allocate(stream_ref stream, std::size_t bytes, std::size_t alignment) override {
    auto& idle = memory_.blocks_;
    for (auto each = idle.begin(); each != idle.end(); ++each) {
      if (each->bytes != bytes || each->alignment != alignment || each->freed_on != stream.get()) {
        continue;
      }
      void* const address = each->address;
      idle.erase(each);
      return address;
    }
    const backend::beside_capture relaxed;
    if (!beside_) beside_.emplace(non_blocking);
    return device_pool::of(memory_.on().device).allocate(*beside_, bytes, alignment);
  }

  void keep(stream_ref stream, void* block, std::size_t bytes, std::size_t alignment) override {
    memory_.blocks_.push_back({block, bytes, alignment, stream.get()});
  }

  /// Once the capture has ended, puts its stream behind the allocations.
  void hand_over() const {
    if (beside_) order(*beside_, memory_.on().stream());
  }

 private:
  graph_memory& memory_;
  recording* outer_;
  /// Not captured, so that what is allocated on it exists between launches.
  std::optional<gpucontainers::stream> beside_;
};

}  // namespace gpucontainers::detail
