// The one wrapper around all the work that the library queues.
#pragma once

#include <gpucontainers/detail/runtime/edges.hpp>

#include <cstdint>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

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
        turn_(on.handle),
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
    detail::announce(stream_event::waited, stream_);
  }

 private:
  device_guard guard_;
  default_stream_use turn_;
  backend::native_stream stream_;
  bool must_wait_;
};

/// Runs `work` with the device of `on` current, behind the earlier work of the operands'
/// containers, and holds back their later work, their frees included. An operand is whatever
/// `gpucontainers_for_each_operand` takes. In blocking mode the work has finished on return.
template <call_kind Kind = call_kind::outermost, class Work, class... Operands>
void run_call(const queue& on, Work&& work, const Operands&... operands) {
  call_scope scope(on, Kind);
  if constexpr (sizeof...(Operands) == 0) {
    std::forward<Work>(work)();
  } else {
    detail::follow_operands(on, operands...);
    rollback after_failure([&] { detail::hold_back_operands(on, operands...); });
    std::forward<Work>(work)();
    after_failure.dismiss();
    detail::hold_back_operands(on, operands...);
  }
  scope.finish();
}

GPUCONTAINERS_DETAIL_END
