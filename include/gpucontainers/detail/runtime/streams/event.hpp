// Events, and ordering one stream behind another.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>

#include <chrono>
#include <stdexcept>
#include <utility>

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
  explicit event(no_timing_t /*tag*/) noexcept : timing_(false) {}
  /// Leaves `other` unrecorded. Never throws or waits.
  event(event&& other) noexcept
      : handle_(std::exchange(other.handle_, nullptr)),
        owner_(other.owner_),
        timing_(other.timing_) {}
  /// Leaves `other` unrecorded. Never throws or waits.
  event& operator=(event&& other) noexcept {
    event taken(std::move(other));
    std::swap(handle_, taken.handle_);
    std::swap(owner_, taken.owner_);
    timing_ = taken.timing_;
    return *this;
  }
  /// Never throws or waits.
  GPUCONTAINERS_DETAIL_OUTLINED ~event() {
    if (exists()) detail::backend::destroy(handle_);
  }

  /// Marks the end of the work now in `stream`, on any device. Throws `cuda_error`. Never waits.
  GPUCONTAINERS_DETAIL_OUTLINED void record(stream_ref stream) {
    const detail::device_guard guard(stream.device());
    const detail::backend::context owner = detail::backend::owning_context();
    if (handle_ == nullptr || !(owner_ == owner)) {
      const auto fresh = detail::backend::create_event(timing_);
      if (exists()) detail::backend::destroy(handle_);
      handle_ = fresh;
      owner_ = owner;
    }
    detail::backend::record(handle_, stream.get());
  }

  /// Waits until the stream has reached the mark. Throws `cuda_error`.
  GPUCONTAINERS_DETAIL_OUTLINED void synchronize() const {
    if (exists()) detail::backend::synchronize(handle_);
  }

  /// Whether the stream has reached the mark. Throws `cuda_error`. Never waits.
  [[nodiscard]] GPUCONTAINERS_DETAIL_OUTLINED bool is_done() const {
    return !exists() || detail::backend::is_done(handle_);
  }

  /// The time from `start` to this event. Waits for both. Throws `std::invalid_argument` unless
  /// both are recorded and can be timed, and `cuda_error`.
  [[nodiscard]] std::chrono::duration<float, std::milli> elapsed_since(const event& start) const {
    if (handle_ == nullptr || start.handle_ == nullptr || !timing_ || !start.timing_) {
      throw std::invalid_argument(
          "gpucontainers: timing needs two recorded events made without no_timing");
    }
    start.synchronize();
    synchronize();
    return std::chrono::duration<float, std::milli>(
        detail::backend::elapsed_milliseconds(start.handle_, handle_));
  }

  /// The `cudaEvent_t`, null until the first `record`. Never throws or waits.
  [[nodiscard]] detail::backend::native_event get() const noexcept { return handle_; }

 private:
  [[nodiscard]] bool exists() const noexcept {
    return handle_ != nullptr && detail::backend::is_alive(owner_);
  }

  detail::backend::native_event handle_ = nullptr;
  detail::backend::context owner_{};
  bool timing_ = true;
};

/// Work queued on `later` from now on starts after `earlier`. Throws `cuda_error`. Never waits.
inline void order(const event& earlier, stream_ref later) {
  if (earlier.get() == nullptr) return;
  const detail::device_guard guard(later.device());
  detail::backend::wait(later.get(), earlier.get());
}

/// Work queued on `later` from now on starts after the work now in `earlier`. Throws `cuda_error`.
/// Never waits.
GPUCONTAINERS_DETAIL_COLD inline void order(stream_ref earlier, stream_ref later) {
  if (earlier.get() == later.get() && earlier.device() == later.device()) return;
  event mark(no_timing);
  mark.record(earlier);
  order(mark, later);
}

GPUCONTAINERS_NAMESPACE_END
