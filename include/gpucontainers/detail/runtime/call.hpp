// The one wrapper around all the work that the library queues.
#pragma once

#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/streams/queue.hpp>

#include <cstdint>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// The two edges between a library call and another container's stream.
enum class edge : std::uint8_t { before_call, after_call };

/// Orders two queues for a library call. No edge may cross the boundary of a graph capture: work
/// from before the capture is awaited now, and ordering the replays is up to whoever launches them.
GPUCONTAINERS_DETAIL_COLD inline void order_queues(const queue& earlier, const queue& later,
                                                   edge kind = edge::before_call) {
  const auto is_captured = [](const queue& which) {
    const device_guard guard(which.device);
    return backend::is_capturing(which.handle);
  };
  // The stream of a scope orders itself with the default one.
  const auto is_in_scope_of = [](const queue& blocking, const queue& other) {
    return blocking.is_taken_by_scope() && blocking.in_scope().handle == other.handle &&
           blocking.device == other.stream().device();
  };
  if (is_in_scope_of(earlier, later) || is_in_scope_of(later, earlier)) return;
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
  if (!earlier_captured && !later_captured)
    return fence(earlier.stream()).hold_back(later.stream());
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

/// Whether the work now put on `on` will be run again without the host code around it.
inline bool is_replayed(const queue& on) {
  if (this_thread().capture != nullptr) return true;
  const device_guard guard(on.device);
  return on.is_ordered && backend::is_capturing(on.handle);
}

/// A `step` is inside another call, and leaves the wait to that.
enum class call_kind : std::uint8_t { outermost, step };

/// The extent of one library call: see `run_call`.
class call_scope {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED call_scope(const queue& on, call_kind kind)
      : guard_(on.is_ordered ? on.stream().device() : on.device),
        stream_(on.handle),
        must_wait_(kind == call_kind::outermost && !on.is_ordered) {
    if (must_wait_) {
      backend::refuse_capture(stream_, "a call without a stream");
      recording::refuse("a call without a stream");
    } else if (kind == call_kind::outermost && recording::of(on.stream()) == nullptr) {
      recording::refuse("a call on another stream");
    }
  }
  call_scope(const call_scope&) = delete;
  call_scope& operator=(const call_scope&) = delete;
  /// Work queued before a failure must not outlive a blocking call either.
  GPUCONTAINERS_DETAIL_OUTLINED ~call_scope() {
    quietly([this] { finish(); });
  }

  void finish() {
    if (!std::exchange(must_wait_, false)) return;
    backend::synchronize(stream_);
    announce(stream_event::waited, stream_);
  }

 private:
  device_guard guard_;
  backend::native_stream stream_;
  bool must_wait_;
};

/// An operand is a queue, or an iterator: origins.hpp has the overload for those.
template <class Visit>
void for_each_queue(const queue& operand, const Visit& visit) {
  visit(operand);
}

/// Runs `work` with the device of `on` current. It is queued behind the earlier work of the
/// operands' containers, and holds back their later work, their frees included. In blocking mode it
/// has finished on return.
template <call_kind Kind = call_kind::outermost, class Work, class... Operands>
void run_call(const queue& on, Work&& work, const Operands&... operands) {
  call_scope scope(on, Kind);
  if constexpr (sizeof...(Operands) == 0) {
    std::forward<Work>(work)();
  } else {
    const auto follow = [&](const queue& other) { order_queues(other, on); };
    const auto hold_back = [&](const queue& other) { order_queues(on, other, edge::after_call); };
    (for_each_queue(operands, follow), ...);
    rollback after_failure([&] { (for_each_queue(operands, hold_back), ...); });
    std::forward<Work>(work)();
    after_failure.dismiss();
    (for_each_queue(operands, hold_back), ...);
  }
  scope.finish();
}

GPUCONTAINERS_DETAIL_END
