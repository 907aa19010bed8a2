// What it takes to put one stream's later work behind another's. It needs no GPU.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

/// The two edges between a call and the stream of a container that it is given.
enum class edge : std::uint8_t { before_call, after_call };

struct stream_facts {
  /// Whether calls are queued on it, as opposed to blocking.
  bool is_ordered = false;
  bool is_legacy = false;
  bool is_per_thread = false;
  /// As CUDA reports it: the legacy stream looks captured while a blocking stream is.
  bool is_captured = false;

  [[nodiscard]] constexpr bool is_default() const noexcept {
    return is_legacy || (is_per_thread && !is_ordered);
  }
};

struct order_request {
  stream_facts earlier;
  stream_facts later;
  edge kind = edge::before_call;
  bool is_same_stream = false;
  /// Whether one is a blocking container's, and the other that of the scope which takes its work.
  bool share_a_scope = false;
};

enum class order_method : std::uint8_t {
  nothing,
  event,
  /// An event inside a capture, which becomes an edge of the graph.
  captured_event,
  /// The host waits for the earlier stream.
  wait,
  refusal,
};

/// No edge may cross the boundary of a graph capture: work from before the capture is awaited now,
/// and each launch of the graph is ordered anew.
constexpr order_method choose_order_method(const order_request& wanted) noexcept {
  const stream_facts& earlier = wanted.earlier;
  const stream_facts& later = wanted.later;
  // The stream of a scope orders itself with the default one.
  if (wanted.share_a_scope) return order_method::nothing;
  // A blocking container may go to another thread next, which no edge to this thread's stream would
  // hold back. The driver can also hang when a thread ends with such an edge pending.
  if (wanted.kind == edge::after_call && later.is_per_thread && !later.is_ordered) {
    return earlier.is_ordered && !earlier.is_captured ? order_method::wait : order_method::nothing;
  }
  if (wanted.is_same_stream) return order_method::nothing;
  if (!earlier.is_captured) return later.is_captured ? order_method::wait : order_method::event;
  if (earlier.is_default()) return order_method::nothing;
  if (later.is_captured && !later.is_default()) return order_method::captured_event;
  // The call would run now, on values that only the graph will produce.
  return wanted.kind == edge::before_call ? order_method::refusal : order_method::nothing;
}

GPUCONTAINERS_RUNTIME_END
