// The ordering rule: a call follows the earlier work of its operands' containers, and their later
// work follows it.
#pragma once

#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/pending_work.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// The two edges between a library call and another container's stream.
enum class edge : std::uint8_t { before_call, after_call };

/// Orders two queues for a library call. No edge may cross the boundary of a graph capture: work
/// from before the capture is awaited now, and each launch of the graph is ordered anew.
GPUCONTAINERS_DETAIL_OUTLINED inline void order_queues(const queue& earlier, const queue& later,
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
  const default_stream_use turns[] = {default_stream_use(earlier.handle),
                                      default_stream_use(later.handle)};
  const bool earlier_captured = is_captured(earlier);
  const bool later_captured = is_captured(later);
  if (!earlier_captured && !later_captured) return add_edge(earlier.stream(), later.stream());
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

/// CUDA orders a plain stream with the legacy one, which is enough for a read of a blocking
/// container. Edges would make such streams take turns. A write needs just that, since CUDA does
/// not order two plain streams with each other.
inline bool is_read_ordered_by_cuda(const origin& found, const queue& on) {
  if (found.may_be_written || found.on.is_ordered || found.on.handle != backend::legacy_stream() ||
      on.handle == backend::legacy_stream() || backend::is_per_thread(on.handle) ||
      found.on.is_taken_by_scope() || found.on.stream().device() != on.stream().device()) {
    return false;
  }
  return !backend::is_capturing(on.handle) && !backend::is_non_blocking(on.handle);
}

/// One of the two edges between a call on `on` and the container that `found` is in.
GPUCONTAINERS_DETAIL_OUTLINED inline void order_operand(const origin& found, const queue& on,
                                                        edge kind) {
  recording* const graph = this_thread().capture;
  if (graph != nullptr && kind == edge::before_call) graph->refer_to(found);
  if (!backend::device_is_host && kind == edge::after_call && on.is_ordered &&
      found.is_used_by_cpu) {
    pending_work::note(found, on.stream());
  }
  // The default streams have one handle on all devices, and the per-thread one in all threads.
  const bool shares_stream =
      found.on.handle == on.handle && !backend::is_per_thread(on.handle) &&
      (on.handle != backend::legacy_stream() || found.on.device == on.device);
  if (shares_stream || !found.gets_edges || is_read_ordered_by_cuda(found, on)) return;
  kind == edge::before_call ? order_queues(found.on, on) : order_queues(on, found.on, kind);
}

/// Puts the operands' containers, and the CPU's access to them, behind the work now in `on`.
template <class... Operands>
void hold_back_operands(const queue& on, const Operands&... operands) {
  [[maybe_unused]] const auto hold_back = [&](const origin& found) {
    order_operand(found, on, edge::after_call);
  };
  (gpucontainers_for_each_operand(operands, hold_back), ...);
}

template <class... Operands>
void follow_operands(const queue& on, const Operands&... operands) {
  [[maybe_unused]] const auto follow = [&](const origin& found) {
    order_operand(found, on, edge::before_call);
  };
  (gpucontainers_for_each_operand(operands, follow), ...);
}

GPUCONTAINERS_DETAIL_END
