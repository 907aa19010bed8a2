// Where a container's work goes, and the two modes of the ordering rule.
#pragma once

#include <gpucontainers/runtime/detail/view_stamp.hpp>
#include <gpucontainers/runtime/event.hpp>

#include <cstdint>

namespace gpucontainers::detail {

/// A stream, its device and a mode. Containers hold one; their iterators, references and views
/// carry a copy.
struct queue : view_stamp {
  backend::native_stream handle = backend::default_stream();
  /// The number of the `stream_record`, if the handle is a `stream`'s.
  std::uint32_t record = 0;
  /// Short, so that an iterator is three words.
  std::int16_t device = unknown_device;
  bool is_ordered = false;

  GPUCONTAINERS_HOST_DEVICE static queue ordered_on(stream_ref stream) noexcept {
    return {{}, stream.handle_, stream.record_, stream.device_, true};
  }

  /// Blocking, on the default stream of `device`.
  static queue blocking_on(int device) noexcept { return queue{}.on_device(device); }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return {handle, device, record};
  }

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
    if (!is_ordered) noted.handle_ = stream_after_wait(handle);
    return noted;
  }

  [[nodiscard]] queue on_device(int number) const noexcept {
    queue moved = *this;
    moved.device = static_cast<std::int16_t>(number);
    return moved;
  }

  /// The same queue with its device looked up.
  [[nodiscard]] queue bound() const { return on_device(stream().device()); }

  /// Waits until the CPU may touch, or free, what work on this queue uses.
  void wait() const { is_ordered ? wait_for_turn(stream()) : stream().synchronize(); }
};

}  // namespace gpucontainers::detail
