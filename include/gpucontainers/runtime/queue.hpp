// Where a container's work goes, and the two modes of the ordering rule.
#pragma once

#include <gpucontainers/runtime/event.hpp>

namespace gpucontainers::detail {

/// A stream, its device and a mode. Containers hold one; their iterators, references and views
/// carry a copy.
struct queue {
  backend::native_stream handle = backend::default_stream();
  int device = unknown_device;
  bool is_ordered = false;

  GPUCONTAINERS_HOST_DEVICE static queue ordered_on(stream_ref stream) noexcept {
    return {stream.handle_, stream.device_, true};
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return {handle, device};
  }

  /// The same queue with its device looked up.
  [[nodiscard]] queue bound() const { return {handle, stream().device(), is_ordered}; }

  void wait() const { stream().synchronize(); }
};

/// Runs one library call on a queue's device, and returns when the queue's mode says so.
template <class Work>
void run_call(const queue& on, Work&& work) {
  const device_guard guard(on.device);
  if (on.is_ordered) return std::forward<Work>(work)();
  backend::refuse_capture(on.handle, "a call without a stream");
  // Work queued before a failure must not outlive a blocking call either.
  rollback drain([&] { backend::synchronize(on.handle); });
  std::forward<Work>(work)();
  drain.dismiss();
  backend::synchronize(on.handle);
}

/// Orders two queues for a library call. No edge may cross the boundary of a graph capture: work
/// from before the capture is awaited now, and ordering the replays is up to whoever launches them.
inline void order_queues(const queue& earlier, const queue& later) {
  if (earlier.handle == later.handle && earlier.stream().device() == later.stream().device()) {
    return;
  }
  const auto is_captured = [](const queue& which) {
    const device_guard guard(which.device);
    return backend::is_capturing(which.handle);
  };
  const bool earlier_captured = is_captured(earlier);
  const bool later_captured = is_captured(later);
  if (!earlier_captured && !later_captured) return order(earlier.stream(), later.stream());
  if (!earlier_captured) return earlier.wait();
  // The default stream only looks captured: it is barred while a blocking stream is.
  const auto is_default = [](const queue& which) { return which.handle == queue{}.handle; };
  if (later_captured && !is_default(earlier) && !is_default(later)) {
    order(earlier.stream(), later.stream());
  }
}

}  // namespace gpucontainers::detail
