// The bodies of block_record.hpp, and the queued work that the CPU must wait for.
#pragma once

#include <gpucontainers/detail/runtime/block_table.hpp>
#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// The queued calls that use one block of pinned or managed memory.
struct pending_uses {
  struct use {
    fence end;
    bool writes = false;
    /// Whether the container's stream was put behind it.
    bool has_edge = true;
  };

  /// Also guards the record's flags and numbers of uses.
  std::mutex mutex;
  /// Held during a wait, while other threads can go on queuing.
  std::mutex waiting;
  std::vector<use> uses;
};

GPUCONTAINERS_DETAIL_BODY block_record* find_block(const void* address,
                                                   bool is_used_by_cpu) noexcept {
  block_table* const table = this_process().blocks.find();
  if (table == nullptr || address == nullptr) return nullptr;
  return table->find_inside(address, is_used_by_cpu,
                            [](const block_record& /*block*/) { return true; });
}

/// Notes that the work now in `on` uses `used`. The stream's device must be current.
GPUCONTAINERS_DETAIL_COLD inline void note_pending_use(const operand& used, const stream_info& on) {
  block_record* const block = find_block(used.inside(), true);
  if (block == nullptr || backend::is_capturing(on.handle)) return;
  rollback wait_instead([&] { backend::synchronize(on.handle); });
  const unsigned long long id = backend::stream_id(on.handle);
  const std::scoped_lock lock(block->pending->mutex);
  // A stream's later use stands for its earlier one, and one that is over leaves its place.
  auto& uses = block->pending->uses;
  auto place = std::find_if(uses.begin(), uses.end(), [&](const pending_uses::use& each) {
    return each.writes == used.may_be_written && each.end.is_on(id);
  });
  if (place == uses.end()) {
    place = std::find_if(uses.begin(), uses.end(),
                         [](pending_uses::use& each) { return each.end.is_done(); });
  }
  pending_uses::use& fresh = place != uses.end() ? *place : uses.emplace_back();
  fresh.writes = used.may_be_written;
  fresh.has_edge = used.gets_edges;
  fresh.end.set(on, id);
  block->newest_use = use_number{static_cast<std::uint64_t>(block->newest_use) + 1};
  block->has_uses = true;
  if (fresh.writes) block->newest_write = block->newest_use, block->has_writes = true;
  wait_instead.dismiss();
}

/// Puts `on` behind the uses of a block that its container's stream knows nothing of.
GPUCONTAINERS_DETAIL_COLD inline void follow_uses_without_edges(const operand& used,
                                                                const stream_info& on) {
  const block_record* const block = find_block(used.inside(), true);
  if (block == nullptr || !block->cpu_must_wait(used.may_be_written)) return;
  const std::scoped_lock lock(block->pending->mutex);
  for (pending_uses::use& each : block->pending->uses) {
    if (each.has_edge || !(each.writes || used.may_be_written)) continue;
    backend::is_capturing(on.handle) ? each.end.wait() : each.end.make_wait(on);
  }
}

GPUCONTAINERS_DETAIL_COLD_BODY void block_record::wait_for_uses(bool will_write) const {
  const named_call call("the CPU's access to pinned or managed elements");
  const std::scoped_lock one_waiter(pending->waiting);
  for (auto& uses = pending->uses;;) {
    std::unique_lock<std::mutex> lock(pending->mutex);
    const auto next = std::find_if(uses.begin(), uses.end(), [&](const pending_uses::use& each) {
      return each.writes || will_write;
    });
    if (next == uses.end()) {
      has_writes = false;
      ended_write = newest_write;
      has_uses = !uses.empty();
      if (uses.empty()) ended_use = newest_use;
      return;
    }
    next->end.refuse_wait(call.span().name);
    fence end = std::move(next->end);
    // Another thread's call must follow a use with no edge, and can no longer find it.
    const bool lets_others_queue = next->has_edge;
    uses.erase(next);
    if (lets_others_queue) lock.unlock();
    end.wait();
  }
}

GPUCONTAINERS_DETAIL_COLD_BODY void* block_record::when_ready(const void* element,
                                                              bool will_write) const noexcept {
  if (cpu_must_wait(will_write) && !this_thread().only_takes_addresses)
    quietly([&] { wait_for_uses(will_write); });
  // The compiler would drop the call if it could see what that returns.
  const void* const volatile hidden = element;
  return const_cast<void*>(hidden);
}

GPUCONTAINERS_DETAIL_BODY void check_request(std::size_t bytes, std::size_t alignment) {
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
    throw_error<std::invalid_argument>("alignment %zu is not a power of two", alignment);
  }
  checked_bytes<unsigned char>(bytes);
}

GPUCONTAINERS_RUNTIME_END
