// The bodies of block_owner.hpp.
#pragma once

#include <gpucontainers/detail/runtime/block_owner.hpp>
#include <gpucontainers/detail/runtime/block_record.ipp>
#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>

#include <mutex>
#include <stdexcept>

GPUCONTAINERS_RUNTIME_BEGIN

inline stream_info with_device(stream_info on) {
  on.device = static_cast<std::int16_t>(on.find_device());
  return on;
}

GPUCONTAINERS_DETAIL_BODY allocation_guard::allocation_guard(const stream_info& on,
                                                             memory_space space)
    : on_(with_device(on)),
      guard_(on_.device),
      capture_(on.is_ordered ? backend::capture_id(on.handle) : 0),
      relaxed_(capture_ != 0) {
  if (space != memory_space::managed) return;
  note_managed_memory_on(on_.device);
  wait_for_managed_access();
}

GPUCONTAINERS_DETAIL_BODY stream_info allocation_guard::stream_for_allocator() const {
  stream_info hinted = on_.moved_to_scope(false);
  hinted.hints.is_blocking = !on_.is_ordered;
  hinted.hints.allocates_uncaptured = on_.is_ordered && capture_ == 0;
  return hinted;
}

GPUCONTAINERS_DETAIL_BODY block_record* claim_block(void* address, std::size_t bytes,
                                                    memory_space space, const stream_info& on,
                                                    unsigned long long capture,
                                                    block_record* from_pool) {
  const backend::context context = backend::current_context();
  const backend::context owner = backend::owning_context(context);
  block_table& table = block_table::instance();
  block_record* block = from_pool;
  if (block != nullptr && block->address == address && block->bytes_asked == bytes) {
    block->owner = owner;
    block->is_claimed.store(true, std::memory_order_relaxed);
  } else {
    block = table.create(block_source::elsewhere);
    block->address = address;
    block->bytes_asked = bytes;
    block->device = on.device;
    block->owner = owner;
    block->is_claimed = true;
    table.add(block);
  }
  block->is_used_by_cpu = is_shared_with_cpu(space) && !backend::device_is_host;
  if (block->is_used_by_cpu) {
    rollback undo([&] { unclaim_block(block); });
    if (block->pending == nullptr) block->pending = new pending_uses;
    undo.dismiss();
    table.note_use_by_cpu(*block);
  }
  block->stream = on;
  block->context = context;
  block->capture = capture;
  block->is_visible.store(true, std::memory_order_release);
  return block;
}

GPUCONTAINERS_DETAIL_BODY void resize_block(block_record& block, std::size_t bytes) noexcept {
  block_table& table = block_table::instance();
  if (bytes < block.bytes_asked) ++block.generation;
  table.remove(&block);
  block.bytes_asked = bytes;
  table.add(&block);
  if (block.is_used_by_cpu) table.note_use_by_cpu(block);
}

GPUCONTAINERS_DETAIL_BODY void hide_block(block_record* block) noexcept {
  if (block == nullptr || !block->is_visible) return;
  block->is_visible.store(false, std::memory_order_relaxed);
  block->generation.store(block->generation + 1, std::memory_order_relaxed);
  if (!block->has_uses) return;
  const std::scoped_lock lock(block->pending->mutex);
  block->pending->uses.clear();
  block->has_uses = block->has_writes = false;
  block->ended_use = block->newest_use;
  block->ended_write = block->newest_write;
}

GPUCONTAINERS_DETAIL_BODY void unclaim_block(block_record* block) noexcept {
  if (block == nullptr) return;
  const bool is_own = block->source == block_source::elsewhere;
  block->life.store(0, std::memory_order_relaxed);
  block->is_claimed.store(false, std::memory_order_release);
  if (!is_own) return;
  block_table::instance().remove(block);
  recycle(block);
}

GPUCONTAINERS_DETAIL_COLD_BODY const block_record& block_placeholder::record() const {
  block_record* known = record_;
  if (known != nullptr) return *known;
  block_record* const fresh = block_table::instance().create(block_source::elsewhere);
  if (record_.compare_exchange_strong(known, fresh)) return *fresh;
  recycle(fresh);
  return *known;
}

GPUCONTAINERS_DETAIL_COLD_BODY void block_placeholder::end() noexcept {
  block_record* const old = record_.exchange(nullptr);
  ++old->generation;
  recycle(old);
}

GPUCONTAINERS_DETAIL_BODY free_method choose_free_method(const block_record& block,
                                                         const stream_info& on,
                                                         bool frees_in_stream_order) {
  if (!backend::is_alive(block.context)) {
    return backend::is_alive(block.owner) ? free_method::without_stream : free_method::abandon;
  }
  const device_guard guard(on.device);
  const unsigned long long capture = backend::capture_id(on.handle);
  return capture == 0 || (frees_in_stream_order && capture == block.capture) ? free_method::now
                                                                             : free_method::later;
}

GPUCONTAINERS_DETAIL_BODY stream_info stream_for_free(stream_info on,
                                                      const block_record* block) noexcept {
  on.hints.is_blocking = !on.is_ordered;
  on.hints.is_block_alive = block != nullptr;
  on.hints.frees_uncaptured = on.is_ordered && block != nullptr && block->capture == 0;
  // Another thread may begin a capture at any moment, which a use of the legacy stream would spoil.
  if (!on.is_ordered && on.handle == backend::legacy_stream()) on.handle = backend::spare_stream();
  return on;
}

GPUCONTAINERS_DETAIL_BODY bool try_wait_until_unused(const block_record* block, memory_space space,
                                                     const stream_info& on) {
  if (space == memory_space::pageable) return true;
  const device_guard guard(on.device);
  if (!on.is_ordered)
    return try_wait_for_device() && (block == nullptr || try_wait_for_owner(block->owner));
  on.wait();
  if (space == memory_space::managed) wait_for_managed_access();
  return true;
}

GPUCONTAINERS_DETAIL_BODY void check_not_captured_since(const stream_info& on,
                                                        unsigned long long made_in) {
  const device_guard guard(on.is_ordered ? on.find_device() : on.device);
  const default_stream_use turn(on.handle);
  if (backend::capture_id(on.handle) == made_in) return;
  backend::refuse_capture(on.handle, "reallocating a container made before the capture");
}

GPUCONTAINERS_DETAIL_BODY stream_info hand_over(memory_space space, const stream_info& from,
                                                stream_info to) {
  if (space == memory_space::pageable) return to;
  if (!to.is_ordered) {
    if (from.is_ordered) from.wait();
    to.device = from.device;
    return to;
  }
  const device_guard guard(from.device);
  to = with_device(to);
  if (space == memory_space::device && to.device != from.device) {
    throw_error<std::invalid_argument>(
        "the stream is on device %d but the elements are on device %d", to.device, from.device);
  }
  order_streams(from, to);
  return to;
}

GPUCONTAINERS_RUNTIME_END
