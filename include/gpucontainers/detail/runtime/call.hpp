// The one call: how all the work that the library queues is ordered.
//
// A call follows the earlier work of its operands' containers, and their later work follows it,
// their frees and the CPU's access to them included.
#pragma once

#include <gpucontainers/detail/runtime/default_stream_use.hpp>
#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/stream_order.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

class use_log;

enum class call_kind : std::uint8_t {
  /// One of the library's own. On a blocking stream it waits at its end.
  outermost,
  /// The same inside a member that has more to do after it, and so must not throw at its end for
  /// another container's fault.
  member,
  /// A part of another call, which leaves the wait to that.
  step,
  /// One of Thrust's, whoever runs it. It makes its own waits, and selects no device unless its
  /// stream names one.
  thrust,
};

inline wait_reason reason_to_wait_on(const stream_info& on) noexcept {
  return on.is_ordered ? wait_reason::none : wait_reason::blocking_call;
}

/// The extent of one call. Construct it, queue the work on its stream, and `finish` it.
class ordered_call {
 public:
  /// Selects the device, refuses what a capture or a `no_wait_scope` cannot take, and follows the
  /// operands. The list may be null, and must outlive the call. The `name` counts only outside any
  /// other `named_call`.
  ordered_call(const stream_info& on, call_kind kind, const operand_list* operands = nullptr,
               const char* name = "a container's member");
  ordered_call(const ordered_call&) = delete;
  ordered_call& operator=(const ordered_call&) = delete;
  /// Work that was queued before a failure is ordered all the same.
  ~ordered_call();

  /// Makes the operands' streams wait for this call, and the CPU too if the call is blocking.
  void finish();

 private:
  void order_operands(edge kind) const;

  named_call named_;
  stream_info on_;
  const operand_list* operands_;
  device_guard guard_;
  /// Keeps other threads' captures from starting while the call uses the legacy stream.
  default_stream_use turn_;
  call_kind kind_;
  bool must_wait_;
  /// What the thread's `only_takes_addresses` was before a call of Thrust's set it.
  bool outer_takes_addresses_ = false;
  /// Null unless checked mode follows this call.
  use_log* checked_uses_ = nullptr;
};

/// Puts the later work of one stream behind the work now in another, by `choose_order_method`.
void order_streams(const stream_info& earlier, const stream_info& later,
                   edge kind = edge::before_call);

GPUCONTAINERS_RUNTIME_END
