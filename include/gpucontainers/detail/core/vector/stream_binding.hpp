// Which stream a container is on, and what keeps it there.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// A stream, with a share in its stream and the history that a move assignment and a capture ask
/// for.
class stream_binding {
 public:
  explicit stream_binding(const stream_info& on) noexcept : bound_(on), share_(on) {}

  /// The same stream, with a share of its own.
  stream_binding(const stream_binding& other) noexcept
      : bound_(other.bound_), share_(other.bound_), capture_(other.capture_) {}
  stream_binding(stream_binding&&) noexcept = default;
  stream_binding& operator=(stream_binding&&) noexcept = default;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const bound_stream& on() const noexcept { return bound_; }

  GPUCONTAINERS_DETAIL_OUTLINED void rebind(const stream_info& to) noexcept {
    share_ = stream_share(to);
    bound_ = bound_stream(to);
    place_left_ = nullptr;
  }

  /// The first block fixes the device.
  void note_block_on(std::int16_t device) noexcept {
    bound_.device = device;
    place_left_ = nullptr;
  }

  void note_moved_from() noexcept { place_left_ = share_.place_left(); }

  /// Whether the `stream` is gone, or has left together with the elements and been replaced by that
  /// of `source`. A move assignment then takes the source's, which keeps a container and a `stream`
  /// in one struct together. A `stream` that was only relocated has no replacement.
  [[nodiscard]] bool has_lost_stream_to(const stream_binding& source) const noexcept {
    return share_.is_retired() ||
           (place_left_ != nullptr && place_left_ == source.share_.place_taken());
  }

  /// The capture in progress when the container last took a stream or a block.
  [[nodiscard]] unsigned long long capture() const noexcept { return capture_; }
  void note_capture(unsigned long long id) noexcept { capture_ = id; }

 private:
  bound_stream bound_;
  stream_share share_;
  unsigned long long capture_ = backend::unknown_capture;
  /// While the container is moved from: the `stream` object that its stream had left by then.
  const void* place_left_ = nullptr;
};

GPUCONTAINERS_DETAIL_END
