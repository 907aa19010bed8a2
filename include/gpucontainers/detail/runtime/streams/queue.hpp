// Where a container's work goes, and the two modes of the ordering rule.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>
#include <gpucontainers/detail/runtime/streams/view_stamp.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime/retire.hpp>
#include <gpucontainers/detail/runtime/streams/fence.hpp>
#include <gpucontainers/detail/runtime/streams/scope_list.hpp>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// A stream, its device and a mode. Containers hold one; their iterators, references and views
/// carry a copy.
struct queue : view_stamp {
  backend::native_stream handle = backend::default_stream();
  /// The number of the `stream_record`, if the handle is a `stream`'s.
  std::uint32_t record = 0;
  /// Short, so that an iterator is three words.
  std::int16_t device = unknown_device;
  bool is_ordered = false;
  /// Whether a view of device memory was converted from one of pinned or managed memory.
  bool views_host_memory = false;

  GPUCONTAINERS_HOST_DEVICE static queue ordered_on(stream_ref stream) noexcept {
    return {{}, stream.handle_, stream.record_, stream.device_, true};
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return {handle, device, record};
  }

#ifndef __CUDACC_RTC__
  /// Blocking, on the default stream of `device`.
  static queue blocking_on(int device) noexcept { return queue{}.on_device(device); }

  /// What an allocator's `allocate` is given.
  [[nodiscard]] stream_ref allocator_stream() const noexcept {
    stream_ref noted = stream();
    noted.note_.is_blocking = !is_ordered;
    return noted;
  }

  /// What its `deallocate` is given.
  [[nodiscard]] stream_ref stream_for_free(bool is_block_alive) const noexcept {
    stream_ref noted = allocator_stream();
    noted.note_.is_block_alive = is_block_alive;
    if (!is_ordered) noted.handle_ = detail::stream_after_wait(handle);
    return noted;
  }

  [[nodiscard]] queue on_device(int number) const noexcept {
    queue moved = *this;
    moved.device = static_cast<std::int16_t>(number);
    return moved;
  }

  /// The same queue with its device looked up.
  [[nodiscard]] queue bound() const { return on_device(stream().device()); }

  /// Where the work of a blocking container in device memory is queued in a `stream_scope`. Any
  /// other queue comes back as it is.
  [[nodiscard]] queue in_scope() const { return is_ordered ? *this : moved_to_scope(true); }

  /// The same stream for a call that must still wait.
  [[nodiscard]] queue waiting_in_scope() const {
    return is_ordered ? *this : moved_to_scope(false);
  }

  /// Whether this is the queue of a container whose work a `stream_scope` takes. Memory that no
  /// container owns has no device, and may be of any kind.
  [[nodiscard]] GPUCONTAINERS_DETAIL_OUTLINED bool is_taken_by_scope() const {
    return !is_ordered && device != unknown_device && in_scope().is_ordered;
  }

  /// Waits until the CPU may touch, or free, what work on this queue uses.
  GPUCONTAINERS_DETAIL_OUTLINED void wait() const {
    const queue at = waiting_in_scope();
    const bool is_own_default = !is_ordered && at.handle == backend::default_stream();
    if (is_own_default || at.handle == backend::legacy_stream()) return at.stream().synchronize();
    const device_guard guard(at.stream().device());
    backend::refuse_capture(at.handle, "waiting for a stream");
    fence(at.stream()).wait();
    detail::announce(stream_event::waited, at.handle);
  }

 private:
  [[nodiscard]] GPUCONTAINERS_DETAIL_OUTLINED queue moved_to_scope(bool is_queued) const {
    if (this_thread().scope == nullptr || handle != backend::default_stream()) return *this;
    const open_scope* const scope = scope_on(stream().device());
    if (scope == nullptr) return *this;
    return queue{*this, scope->handle, scope->record, 0, is_queued}.on_device(scope->device);
  }
#endif
};

GPUCONTAINERS_DETAIL_END
