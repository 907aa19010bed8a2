// The pooled memory that a graph owns.
#pragma once

#include <gpucontainers/detail/memory/device_memory.hpp>
#include <gpucontainers/detail/memory/graph_references.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/streams/stream_share.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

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
      device_memory& pool = device_memory::of(on_.device);
      if (!backend::is_alive(owner_)) {
        for (const block& each : blocks_) pool.deallocate_after_reset(each.address);
        return;
      }
      const device_guard guard(on_.device);
      const bool is_captured = backend::is_capturing(on_.handle);
      for (const block& each : blocks_) {
        is_captured ? pool.deallocate_later(each.address)
                    : pool.deallocate(on_.stream(), each.address);
      }
    });
  }

  [[nodiscard]] const queue& on() const noexcept { return on_; }

 private:
  friend class graph_recording;

  struct block {
    void* address;
    /// Zero for one that is older than the graph, and that each launch may read as it was.
    std::size_t bytes;
    /// Later work on this stream may use it again.
    backend::native_stream freed_on;
  };

  queue on_;
  stream_share share_;
  backend::context owner_ = backend::owning_context();
  std::vector<block> blocks_;
};

/// The thread's recording, for as long as it lives. Its stream is being captured.
class graph_recording final : public recording {
 public:
  graph_recording(graph_memory& memory, graph_references& references)
      : recording(memory.on().stream()),
        memory_(memory),
        references_(references),
        outer_(std::exchange(this_thread().capture, this)) {}
  ~graph_recording() { this_thread().capture = outer_; }

  /// Takes the smallest idle block that fits and is at most four times too large.
  void* allocate(stream_ref stream, std::size_t bytes, std::size_t alignment) override {
    auto& idle = memory_.blocks_;
    auto best = idle.end();
    std::size_t idle_bytes = 0;
    for (auto each = idle.begin(); each != idle.end(); ++each) {
      if (each->freed_on != stream.get()) continue;
      idle_bytes += each->bytes;
      const bool fits = each->bytes >= bytes && each->bytes / 4 <= bytes &&
                        first_aligned(each->address, alignment) == each->address;
      if (fits && (best == idle.end() || each->bytes < best->bytes)) best = each;
    }
    in_use_.push_back({});
    rollback undo([this] { in_use_.pop_back(); });
    in_use_.back() = best != idle.end() ? *best : create(bytes, alignment, idle_bytes);
    undo.dismiss();
    if (best != idle.end()) idle.erase(best);
    return in_use_.back().address;
  }

  void keep(stream_ref stream, void* address) override {
    const auto is_it = [&](const block& each) { return each.address == address; };
    const auto made = std::find_if(in_use_.rbegin(), in_use_.rend(), is_it);
    memory_.blocks_.push_back({address, made != in_use_.rend() ? made->bytes : 0, stream.get()});
    if (made != in_use_.rend()) in_use_.erase(std::next(made).base());
  }

  // The host back end runs the body itself at each launch.
  void refer_to(const origin& found) override {
    if (!backend::device_is_host) references_.add(found);
  }
  void before_each_launch(owned_call* call) override { references_.before_each_launch(call); }

  /// Once the capture has ended, puts its stream behind the allocations.
  void hand_over() const {
    if (beside_) order(*beside_, memory_.on().stream());
  }

 private:
  using block = graph_memory::block;

  /// Where the body is outgrowing its idle blocks, the next is up to twice as large as it need be.
  /// Their total then follows the body's peak, and not the sum of its temporaries.
  block create(std::size_t bytes, std::size_t alignment, std::size_t idle_bytes) {
    const backend::beside_capture relaxed;
    if (!beside_) beside_.emplace(non_blocking);
    device_memory& pool = device_memory::of(memory_.on().device);
    const std::size_t roomy = std::clamp(idle_bytes, bytes, 2 * bytes);
    try {
      if (roomy != bytes) return {pool.allocate(*beside_, roomy, alignment), roomy, nullptr};
    } catch (const out_of_memory&) {  // NOLINT(bugprone-empty-catch)
    }
    return {pool.allocate(*beside_, bytes, alignment), bytes, nullptr};
  }

  graph_memory& memory_;
  graph_references& references_;
  /// A block that is still here at the end belongs to its container.
  std::vector<block> in_use_;
  recording* outer_;
  /// Not captured, so that what is allocated on it exists between launches.
  std::optional<gpucontainers::stream> beside_;
};

GPUCONTAINERS_DETAIL_END
