// "In use until this point of that stream", for whatever the library lends to a stream.
#pragma once

#include <gpucontainers/detail/runtime/streams/event.hpp>

#include <mutex>

GPUCONTAINERS_DETAIL_BEGIN

/// Done until it is set. Unlike a wait for its stream, it also covers what the legacy stream was
/// given since that stream's last work. It still does its job when CUDA has no event to spare, by
/// waiting.
class fence {
 public:
  static constexpr unsigned long long no_stream = ~0ULL;

  fence() = default;
  explicit fence(stream_ref stream) { set(stream); }

  /// Behind the work now in `stream`, whose `backend::stream_id` may be noted.
  GPUCONTAINERS_DETAIL_COLD void set(stream_ref stream, unsigned long long stream_id = no_stream) {
    stream_id_ = stream_id;
    is_set_ = quietly([&] { point_.record(stream); });
    if (is_set_) return;
    const device_guard guard(stream.device());
    backend::synchronize(stream.get());
  }

  /// Whether that stream's later work follows the fence by itself.
  [[nodiscard]] bool is_on(unsigned long long stream_id) const noexcept {
    return stream_id != no_stream && stream_id == stream_id_;
  }

  /// Whether it was not done when last asked. Makes no CUDA call.
  [[nodiscard]] bool is_set() const noexcept { return is_set_; }

  [[nodiscard]] bool is_done() {
    is_set_ = is_set_ && !point_.is_done();
    return !is_set_;
  }

  void wait() {
    if (is_set_) point_.synchronize();
    is_set_ = false;
  }

  /// Puts the later work of `stream` behind it.
  void hold_back(stream_ref stream) {
    if (is_set_ && !quietly([&] { order(point_, stream); })) wait();
  }

  void reset() noexcept { is_set_ = false; }

 private:
  event point_{no_timing};
  unsigned long long stream_id_ = no_stream;
  bool is_set_ = false;
};

/// Making and destroying an event takes as long as the edge itself, so each device keeps one.
struct edge_fence {
  std::mutex mutex;
  fence point;
};

/// As `order`, for streams that are not being captured.
inline void add_edge(stream_ref earlier, stream_ref later) {
  edge_fence* kept = nullptr;
  quietly([&] {
    kept = this_process().edge_fences.get(earlier.device(), backend::device_count(),
                                          [] { return new edge_fence; });
  });
  if (kept == nullptr || !kept->mutex.try_lock()) return fence(earlier).hold_back(later);
  const std::scoped_lock lock(std::adopt_lock, kept->mutex);
  kept->point.set(earlier);
  kept->point.hold_back(later);
}

GPUCONTAINERS_DETAIL_END
