// Which stream a container is on, and what keeps it there.
#pragma once

#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/streams/stream_share.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// A queue, with a share in its stream and the history that a move assignment and a capture ask
/// for.
class queue_binding {
 public:
  explicit queue_binding(const queue& on) noexcept : queue_(on), share_(on) {}

  /// The same queue, with a share of its own.
  queue_binding(const queue_binding& other) noexcept
      : queue_(other.queue_), share_(other.share_), capture_(other.capture_) {}
  queue_binding(queue_binding&&) noexcept = default;
  queue_binding& operator=(queue_binding&&) noexcept = default;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const queue& on() const noexcept { return queue_; }

  /// `holder` may have a share in that stream already.
  void rebind(const queue& to, const queue_binding& holder) noexcept {
    const bool is_held = to.handle == holder.queue_.handle && to.record == holder.queue_.record;
    share_ = is_held ? stream_share(holder.share_) : stream_share(to);
    queue_ = to;
    place_left_ = nullptr;
  }

  void rebind(const queue& to) noexcept { rebind(to, *this); }

  /// The first block fixes the device.
  void note_block_on(std::int16_t device) noexcept {
    queue_.device = device;
    place_left_ = nullptr;
  }

  void note_moved_from() noexcept { place_left_ = share_.place_left(); }

  /// Whether the `stream` is gone, or has left together with the elements and been replaced by that
  /// of `source`. A move assignment then takes the source's, which keeps a container and a `stream`
  /// in one struct together. A `stream` that was only relocated has no replacement.
  [[nodiscard]] bool has_lost_stream_to(const queue_binding& source) const noexcept {
    return share_.is_retired() ||
           (place_left_ != nullptr && place_left_ == source.share_.place_taken());
  }

  /// The capture in progress when the container last took a stream or a block.
  [[nodiscard]] unsigned long long capture() const noexcept { return capture_; }
  void note_capture(unsigned long long id) noexcept { capture_ = id; }

 private:
  queue queue_;
  stream_share share_;
  unsigned long long capture_ = backend::unknown_capture;
  /// While the container is moved from: the `stream` object that its stream had left by then.
  const void* place_left_ = nullptr;
};

/// The queue that `to` becomes on taking over memory whose work is on `from`, ordered behind it.
inline queue hand_over(memory_space space, const queue& from, queue to) {
  if (space == memory_space::pageable) return to;
  if (!to.is_ordered) {
    if (from.is_ordered) from.wait();
    return to.on_device(from.device);
  }
  const device_guard guard(from.device);
  to = to.bound();
  if (space == memory_space::device && to.device != from.device) {
    throw_error<std::invalid_argument>(
        "the stream is on device %d but the elements are on device %d", to.device, from.device);
  }
  order_queues(from, to);
  return to;
}

GPUCONTAINERS_DETAIL_END
