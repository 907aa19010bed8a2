// Events, and ordering one stream behind another.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>

#include <chrono>
#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN

/// The type of `no_timing`.
struct no_timing_t {
  explicit no_timing_t() = default;
};
/// Asks for an event that only orders work, which is cheaper to record.
inline constexpr no_timing_t no_timing{};

/// A point in a stream. One that was never recorded counts as done.
///
///     event ready;
///     ready.record(producer);
///     order(ready, consumer);
class event {
 public:
  /// An event that can be timed. Never throws or waits.
  event() noexcept = default;
  /// An event that cannot be timed. Never throws or waits.
  explicit event(no_timing_t /*tag*/) noexcept : point_(false) {}
  /// Leaves `other` unrecorded. Never throws or waits.
  event(event&& other) noexcept = default;
  /// Leaves `other` unrecorded. Never throws or waits.
  event& operator=(event&& other) noexcept = default;
  /// Never throws or waits.
  ~event() = default;

  /// Marks the end of the work now in `stream`, on any device. Throws `cuda_error`. Never waits.
  void record(stream_ref stream) { point_.record(detail::info_of(stream)); }

  /// Waits until the stream has reached the mark. Throws `cuda_error`.
  void synchronize() const {
    const detail::named_call call("synchronize", detail::wait_reason::request);
    point_.synchronize();
  }

  /// Whether the stream has reached the mark. Throws `cuda_error`. Never waits.
  [[nodiscard]] bool is_done() const { return point_.is_done(); }

  /// The time from `start` to this event. Waits for both. Throws `std::invalid_argument` unless
  /// both are recorded and can be timed, and `cuda_error`.
  [[nodiscard]] std::chrono::duration<float, std::milli> elapsed_since(const event& start) const {
    if (!point_.has_time() || !start.point_.has_time()) {
      throw std::invalid_argument(
          "gpucontainers: timing needs two recorded events made without no_timing");
    }
    start.synchronize();
    synchronize();
    return std::chrono::duration<float, std::milli>(
        detail::backend::elapsed_milliseconds(start.get(), get()));
  }

  /// The `cudaEvent_t`, null until the first `record`. Never throws or waits.
  [[nodiscard]] detail::backend::native_event get() const noexcept { return point_.get(); }

 private:
  friend void order(const event& earlier, stream_ref later);

  detail::lazy_event point_{true};
};

/// Work queued on `later` from now on starts after `earlier`. Throws `cuda_error`. Never waits.
inline void order(const event& earlier, stream_ref later) {
  earlier.point_.make_wait(detail::info_of(later));
}

/// Work queued on `later` from now on starts after the work now in `earlier`. Throws `cuda_error`.
/// Never waits.
inline void order(stream_ref earlier, stream_ref later) {
  detail::record_edge(detail::info_of(earlier), detail::info_of(later));
}

GPUCONTAINERS_NAMESPACE_END
