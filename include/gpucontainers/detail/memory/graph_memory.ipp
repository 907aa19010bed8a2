// The pooled memory that a graph owns.
#pragma once

#include <gpucontainers/detail/memory/block_cache.hpp>
#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/stream_record.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// The blocks that a body allocated and freed. A loop's body can have no allocations of its own,
/// and other graphs launch sooner without them. They are freed in the order of the captured stream,
/// which follows every launch.
class graph_memory {
 public:
  explicit graph_memory(const stream_info& on) : on_(on), share_(on) {}
  graph_memory(const graph_memory&) = delete;
  graph_memory& operator=(const graph_memory&) = delete;
  ~graph_memory() {
    if (idle_.empty() || backend::is_exiting()) return;
    quietly([this] {
      device_memory& pool = device_memory::of(on_.device);
      if (!backend::is_alive(owner_)) {
        for (const block& each : idle_) pool.deallocate_after_reset(each.address);
        return;
      }
      const device_guard guard(on_.device);
      const bool is_captured = backend::is_capturing(on_.handle);
      for (const block& each : idle_) {
        is_captured ? pool.deallocate_later(each.address)
                    : pool.deallocate(on_, each.address, each.bytes);
      }
    });
  }

  [[nodiscard]] const stream_info& on() const noexcept { return on_; }

  /// A block of the same size class that was freed on `stream`, or else a new one.
  void* allocate(const stream_info& stream, std::size_t bytes, std::size_t alignment) {
    const std::size_t rounded = size_class(bytes).bytes;
    const auto kept = std::find_if(idle_.begin(), idle_.end(), [&](const block& each) {
      return each.freed_on == stream.handle && bytes <= each.bytes && each.bytes <= rounded &&
             first_aligned(each.address, alignment) == each.address;
    });
    in_use_.emplace_back();
    rollback undo([this] { in_use_.pop_back(); });
    in_use_.back() = kept != idle_.end() ? *kept : create(bytes, rounded, alignment);
    undo.dismiss();
    if (kept != idle_.end()) idle_.erase(kept);
    charge(in_use_.back().address, this_thread().allocation == nullptr);
    return in_use_.back().address;
  }

  void keep(const stream_info& stream, void* address) {
    const auto made = std::find_if(in_use_.rbegin(), in_use_.rend(),
                                   [&](const block& each) { return each.address == address; });
    idle_.push_back({address, made != in_use_.rend() ? made->bytes : 0, stream.handle});
    if (made != in_use_.rend()) in_use_.erase(std::next(made).base());
    charge(address, true);
  }

  /// Once the capture has ended, puts its stream behind the allocations.
  void end_capture() {
    if (uncaptured_ == nullptr) return;
    const rollback give_up([this] { std::exchange(uncaptured_, nullptr)->release(); });
    record_edge(uncaptured_->stream, on_);
  }

 private:
  struct block {
    void* address;
    /// Zero for one that is older than the graph, and that each launch may read as it was.
    std::size_t bytes;
    /// Later work on this stream may use it again.
    backend::native_stream freed_on;
  };

  /// The size is exact when memory is short.
  block create(std::size_t bytes, std::size_t rounded, std::size_t alignment) {
    const backend::relaxed_capture_mode relaxed;
    if (uncaptured_ == nullptr) uncaptured_ = stream_record::create(true);
    device_memory& pool = device_memory::of(on_.device);
    if (pool.memory_limit() != no_limit ||
        (rounded >= threshold::fresh_query_bytes && rounded > backend::free_device_bytes() / 8))
      rounded = bytes;
    own_accounting by_charge;  // NOLINT(misc-const-correctness): the pool writes to it
    return {pool.allocate(uncaptured_->stream, rounded, alignment), rounded, nullptr};
  }

  /// Counts a block against the graph, or leaves that to the container which is taking it.
  void charge(const void* address, bool is_the_graphs) const noexcept {
    static default_label graph_label("(graph)");
    block_record* const record =
        block_table::instance().find(address, 0, [](const block_record& each) {
          return each.source <= block_source::graph_node && each.is_alive();
        });
    if (record == nullptr) return;
    if (record->charged != nullptr)
      std::exchange(record->charged, nullptr)->remove(record->bytes_asked);
    if (!is_the_graphs) {
      this_thread().allocation->last_block = record;
      return;
    }
    quietly([&] {
      record->charged = &graph_label.unless(nullptr).holder_in(memory_space::device, on_.device);
      record->charged->add(record->bytes_asked);
    });
  }

  stream_info on_;
  stream_share share_;
  backend::context owner_ = backend::owning_context();
  std::vector<block> idle_;
  /// A block that is still here at the end of the capture belongs to its container.
  std::vector<block> in_use_;
  /// The stream of the allocations. It is not captured, so they exist between launches.
  stream_record* uncaptured_ = nullptr;
};

GPUCONTAINERS_RUNTIME_END
