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
    return {{}, stream.handle_, stream.record_, static_cast<std::int16_t>(stream.device_), true};
  }

  /// Blocking, on the default stream of `device`.
  static queue blocking_on(int device) noexcept { return queue{}.on_device(device); }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return {handle, device, record};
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

/// The extent of one library call: see `run_call`.
class call_scope {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED explicit call_scope(const queue& on)
      : guard_(on.is_ordered ? on.stream().device() : on.device),
        stream_(on.handle),
        must_wait_(!on.is_ordered) {
    if (must_wait_) backend::refuse_capture(stream_, "a call without a stream");
  }
  call_scope(const call_scope&) = delete;
  call_scope& operator=(const call_scope&) = delete;
  /// Work queued before a failure must not outlive a blocking call either.
  GPUCONTAINERS_DETAIL_OUTLINED ~call_scope() {
    quietly([this] { finish(); });
  }

  void finish() {
    if (std::exchange(must_wait_, false)) backend::synchronize(stream_);
  }

 private:
  device_guard guard_;
  backend::native_stream stream_;
  bool must_wait_;
};

/// Runs one library call on a queue's device, and returns when the queue's mode says so.
template <class Work>
void run_call(const queue& on, Work&& work) {
  call_scope scope(on);
  std::forward<Work>(work)();
  scope.finish();
}

/// The two edges between a library call and another container's stream.
enum class edge : std::uint8_t { before_call, after_call };

/// Orders two queues for a library call. No edge may cross the boundary of a graph capture: work
/// from before the capture is awaited now, and ordering the replays is up to whoever launches them.
GPUCONTAINERS_DETAIL_OUTLINED inline void order_queues(const queue& earlier, const queue& later,
                                                       edge kind = edge::before_call) {
  const auto is_captured = [](const queue& which) {
    const device_guard guard(which.device);
    return backend::is_capturing(which.handle);
  };
  // A blocking container may go to another thread next, which no edge to this thread's stream would
  // hold back. The driver can also hang when a thread ends with such an edge pending.
  if (kind == edge::after_call && !later.is_ordered && backend::is_per_thread(later.handle)) {
    if (earlier.is_ordered && !is_captured(earlier)) earlier.wait();
    return;
  }
  if (earlier.handle == later.handle && earlier.stream().device() == later.stream().device()) {
    return;
  }
  const bool earlier_captured = is_captured(earlier);
  const bool later_captured = is_captured(later);
  if (!earlier_captured && !later_captured) {
    // Without an event, a wait gives the same order. Giving up could free memory under queued work.
    if (!quietly([&] { order(earlier.stream(), later.stream()); })) earlier.wait();
    return;
  }
  if (!earlier_captured) return earlier.wait();
  // The default stream only looks captured: it is barred while a blocking stream is.
  const auto is_default = [](const queue& which) { return which.handle == queue{}.handle; };
  if (is_default(earlier)) return;
  if (later_captured && !is_default(later)) return order(earlier.stream(), later.stream());
  // Such a call would run now, on values that only the graph will produce.
  if (kind == edge::before_call) {
    backend::refuse_capture(earlier.handle, "using a container from outside its stream's capture");
  }
}

/// Queues `work` on `on` behind the earlier work of other queues, and holds back their later work,
/// their frees included, until it is done. `for_each_other(visit)` lists them.
template <class Work, class ForEachOther>
void run_between(const queue& on, Work&& work, const ForEachOther& for_each_other) {
  const auto hold_back = [&] {
    for_each_other([&](const queue& other) { order_queues(on, other, edge::after_call); });
  };
  for_each_other([&](const queue& other) { order_queues(other, on); });
  rollback after_failure(hold_back);
  std::forward<Work>(work)();
  after_failure.dismiss();
  hold_back();
}

}  // namespace gpucontainers::detail
