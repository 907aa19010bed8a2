// The containers that a graph refers to, and what becomes of their blocks.
#pragma once

#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/streams/stream_share.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

GPUCONTAINERS_DETAIL_BEGIN

/// An address that a call in a graph's body was given.
struct graph_operand {
  const void* graph = nullptr;
  /// Its queue is the one that the container has now.
  origin found;
  stream_share share;

  /// Such a container's block stays with the graph if it is freed during the capture.
  bool is_on_captured_stream = false;
  bool is_freed = false;
};

/// The operands of all live graphs. A view knows no more of its block than an address, so it is the
/// block's owner that looks them up.
struct graph_operand_table {
  std::mutex mutex;
  std::multimap<std::uintptr_t, graph_operand> by_address;
  /// Spares a program with no graphs the lock.
  std::atomic<std::size_t> size{0};
};

/// Tells the graphs that refer to a block that it has gone `to` another queue, or with null that it
/// has been given up.
GPUCONTAINERS_DETAIL_OUTLINED inline void tell_graphs(const process_state& home, const void* first,
                                                      std::size_t bytes, const queue* to) noexcept {
  graph_operand_table* const table = home.graph_operands.find();
  if (table == nullptr || table->size.load(std::memory_order_relaxed) == 0) return;
  const auto start = reinterpret_cast<std::uintptr_t>(first);
  const std::scoped_lock lock(table->mutex);
  for (auto each = table->by_address.lower_bound(start);
       each != table->by_address.end() && each->first - start < bytes; ++each) {
    graph_operand& operand = each->second;
    if (operand.is_freed) continue;
    operand.is_freed = to == nullptr;
    if (to != nullptr) operand.found.on = *to;
    operand.share = to != nullptr ? stream_share(*to) : stream_share();
  }
}

GPUCONTAINERS_DETAIL_END
