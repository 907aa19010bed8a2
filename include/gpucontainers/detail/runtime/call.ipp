// The bodies of call.hpp.
#pragma once

#include <gpucontainers/detail/runtime/block_record.ipp>
#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/fence.ipp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/stream_faults.hpp>

#include <mutex>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// Making and destroying an event takes as long as the edge itself, so each device keeps one.
struct edge_fence {
  std::mutex mutex;
  fence point;
};

/// As `record_edge`, for streams that are not being captured.
inline void add_edge(const stream_info& earlier, const stream_info& later) {
  edge_fence* kept = nullptr;
  quietly([&] {
    kept = this_process().edge_fences.get(earlier.find_device(), [] { return new edge_fence; });
  });
  if (kept == nullptr || !kept->mutex.try_lock()) return fence(earlier).make_wait(later);
  const std::scoped_lock lock(std::adopt_lock, kept->mutex);
  kept->point.set(earlier);
  kept->point.make_wait(later);
}

GPUCONTAINERS_DETAIL_COLD_BODY void order_streams(const stream_info& earlier,
                                                  const stream_info& later, edge kind) {
  const auto facts_of = [](const stream_info& which) {
    return stream_facts{which.is_ordered, which.handle == backend::legacy_stream(),
                        backend::is_per_thread(which.handle)};
  };
  const auto is_in_scope_of = [](const stream_info& blocking, const stream_info& other) {
    return blocking.is_taken_by_scope() && blocking.moved_to_scope(true).handle == other.handle &&
           blocking.device == other.find_device();
  };
  const auto is_captured = [](const stream_info& which) {
    const device_guard guard(which.device);
    return backend::is_capturing(which.handle);
  };
  order_request wanted{
      facts_of(earlier), facts_of(later), kind,
      earlier.handle == later.handle && earlier.find_device() == later.find_device(),
      is_in_scope_of(earlier, later) || is_in_scope_of(later, earlier)};
  // What needs nothing outside a capture needs nothing inside one, so the driver is not asked.
  if (choose_order_method(wanted) == order_method::nothing) return;
  const default_stream_use turns[] = {default_stream_use(earlier.handle),
                                      default_stream_use(later.handle)};
  wanted.earlier.is_captured = is_captured(earlier);
  wanted.later.is_captured = is_captured(later);
  switch (choose_order_method(wanted)) {
    case order_method::nothing:
      return;
    case order_method::event:
      return add_edge(earlier, later);
    case order_method::captured_event:
      return record_edge(earlier, later);
    case order_method::wait:
      return earlier.wait();
    case order_method::refusal:
      backend::fail_in_capture("using a container from outside its stream's capture");
  }
}

/// CUDA orders a plain stream with the legacy one, which is enough for a read of a blocking
/// container. Edges would make such streams take turns. A write needs just that, since CUDA does
/// not order two plain streams with each other.
inline bool is_read_ordered_by_cuda(const operand& used, const stream_info& on) {
  if (used.may_be_written || used.on.is_ordered || used.on.handle != backend::legacy_stream() ||
      on.handle == backend::legacy_stream() || backend::is_per_thread(on.handle) ||
      used.on.is_taken_by_scope() || used.on.find_device() != on.find_device()) {
    return false;
  }
  return !backend::is_capturing(on.handle) && !backend::is_non_blocking(on.handle);
}

GPUCONTAINERS_DETAIL_BODY void ordered_call::order_operands(edge kind) const {
  if (operands_ == nullptr) return;
  const bool is_before = kind == edge::before_call;
  recording* const graph = is_before ? named_.thread().capture : nullptr;
  for (const operand& used : *operands_) {
    // The CPU is in no stream, so its part of the order is kept in the block's record.
    if (!backend::device_is_host && used.is_used_by_cpu) {
      if (is_before && used.has_owner() && (used.gets_edges || used.on.handle == on_.handle)) {
        follow_uses_without_edges(used, on_);
      }
      if (!is_before && on_.is_ordered) note_pending_use(used, on_);
    }
    if (!used.is_gpu_accessible()) continue;
    if (graph != nullptr) graph->refer_to(used, false);
    // The default streams have one handle on all devices, and the per-thread one in all threads.
    const bool shares_stream =
        used.on.handle == on_.handle && !backend::is_per_thread(on_.handle) &&
        (on_.handle != backend::legacy_stream() || used.on.device == on_.device);
    if (shares_stream || !used.gets_edges || is_read_ordered_by_cuda(used, on_)) continue;
    is_before ? order_streams(used.on, on_) : order_streams(on_, used.on, kind);
  }
}

GPUCONTAINERS_DETAIL_BODY ordered_call::ordered_call(const stream_info& on, call_kind kind,
                                                     const operand_list* operands, const char* name)
    : named_(name, kind <= call_kind::member ? reason_to_wait_on(on) : wait_reason::none),
      on_(on),
      operands_(operands),
      guard_(on.is_ordered && kind != call_kind::thrust ? on.find_device() : on.device),
      turn_(on.handle),
      kind_(kind),
      must_wait_(kind <= call_kind::member && !on.is_ordered) {
  thread_state& thread = named_.thread();
  const bool is_thrust = kind == call_kind::thrust;
  if (must_wait_) backend::refuse_capture(on.handle, "a call without a stream");
  if (must_wait_ && kind == call_kind::member) hear_faults(on);
  if (kind != call_kind::step && thread.capture != nullptr) {
    if (!on.is_ordered)
      recording::refuse(is_thrust ? "a Thrust call that waits" : "a call without a stream");
    if (recording::of(on) == nullptr) {
      recording::refuse(is_thrust ? "a Thrust call on another stream" : "a call on another stream");
    }
  }
  order_operands(edge::before_call);
  if (kind == call_kind::step) return;
  if (thread.unfinished_steps == 0 && (operands != nullptr || thread.arguments != nullptr)) {
    checked_uses_ = use_log_of_gpus();
    if (checked_uses_ != nullptr) checked_uses_->check(on, operands);
  }
  named_.begin_changes();
  if (is_thrust) outer_takes_addresses_ = std::exchange(thread.only_takes_addresses, true);
}

GPUCONTAINERS_DETAIL_BODY void ordered_call::finish() {
  // A call that waits leaves no unfinished use, though an event behind it might look like one.
  if (checked_uses_ != nullptr && on_.is_ordered && !named_.has_waited() &&
      named_.thread().call->span().reason == wait_reason::none) {
    checked_uses_->add(on_, operands_);
  }
  // A call of Thrust's that waits has left nothing to hold back.
  if (kind_ != call_kind::thrust || on_.is_ordered) order_operands(edge::after_call);
  operands_ = nullptr;
  // The host back end waits in steps where a GPU would not, and must not report any sooner.
  const bool hears = must_wait_ || (named_.has_waited() && !backend::device_is_host);
  if (std::exchange(must_wait_, false)) {
    backend::synchronize(on_.handle);
    detail::trim_idle_memory(stream_event::waited, on_.handle);
  }
  named_.end_changes();
  if (kind_ == call_kind::outermost && hears) hear_faults(on_);
}

GPUCONTAINERS_DETAIL_BODY ordered_call::~ordered_call() {
  if (kind_ == call_kind::thrust) named_.thread().only_takes_addresses = outer_takes_addresses_;
  if (operands_ != nullptr) quietly([this] { order_operands(edge::after_call); });
  if (must_wait_) quietly([this] { backend::synchronize(on_.handle); });
}

GPUCONTAINERS_DETAIL_BODY recording* recording::of(const stream_info& stream) {
  recording* const found = this_thread().capture;
  const bool takes_it = found != nullptr && found->id_ != 0 &&
                        stream.find_device() == found->device_ &&
                        backend::capture_id(stream.handle) == found->id_;
  return takes_it ? found : nullptr;
}

GPUCONTAINERS_DETAIL_BODY void recording::refuse(const char* action) {
  if (!backend::device_is_host && this_thread().capture != nullptr)
    backend::fail_in_capture(action);
}

GPUCONTAINERS_DETAIL_BODY bool is_replayed(const stream_info& on) {
  if (this_thread().capture != nullptr) return true;
  const device_guard guard(on.device);
  return on.is_ordered && backend::is_capturing(on.handle);
}

GPUCONTAINERS_DETAIL_BODY void fail_for_freed_block() {
  throw_error<std::logic_error>(
      "a container that this graph uses has been destroyed or has taken a new block since the "
      "capture; capture the graph again");
}

GPUCONTAINERS_RUNTIME_END
