// The bodies of stream_info.hpp.
#pragma once

#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/fence.hpp>
#include <gpucontainers/detail/runtime/stream_faults.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <stdexcept>

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_BODY void stream_info::synchronize() const {
  const device_guard guard(device);
  const default_stream_use turn(handle);
  backend::refuse_capture(handle, "waiting for a stream");
  refuse_wait("a wait for a stream", wait_reason::transfer);
  backend::synchronize(handle);
  detail::trim_idle_memory(stream_event::waited, handle);
  hear_faults(*this);
}

GPUCONTAINERS_DETAIL_BODY bool stream_info::is_done() const {
  const device_guard guard(device);
  backend::refuse_capture(handle, "querying a stream");
  return backend::is_done(handle);
}

GPUCONTAINERS_DETAIL_BODY void stream_info::wait() const {
  const stream_info at = moved_to_scope(false);
  if (at.handle == backend::legacy_stream() || (!is_ordered && backend::is_per_thread(at.handle))) {
    return at.synchronize();
  }
  const device_guard guard(at.find_device());
  backend::refuse_capture(at.handle, "waiting for a stream");
  refuse_wait("a wait for a stream", wait_reason::transfer);
  fence(at).wait();
  detail::trim_idle_memory(stream_event::waited, at.handle);
  hear_faults(at);
}

GPUCONTAINERS_DETAIL_BODY stream_info stream_info::moved_to_scope(bool is_queued) const {
  if (is_ordered) return *this;
  const thread_state& thread = this_thread();
  const open_scope* scope = thread.scope;
  while (scope != nullptr &&
         (scope->default_stream != handle || scope->on.device != find_device())) {
    scope = scope->outer;
  }
  // A capture must not take in the work of a blocking container, nor have it run unseen.
  if (scope == nullptr || thread.capture != nullptr) return *this;
  const device_guard guard(scope->on.device);
  if (backend::is_capturing(scope->on.handle)) return *this;
  return {scope->on.handle, scope->on.record, scope->on.device, is_queued};
}

GPUCONTAINERS_DETAIL_BODY bool stream_info::is_taken_by_scope() const {
  return !is_ordered && device != unknown_device && moved_to_scope(true).is_ordered;
}

GPUCONTAINERS_DETAIL_BODY open_scope::open_scope(const stream_info& stream,
                                                 backend::native_stream taken)
    : on(stream), default_stream(taken), outer(this_thread().scope) {
  const device_guard guard(on.device);
  const default_stream_use turn(taken);
  backend::refuse_capture(on.handle, "a stream_scope");
  if (on.handle != taken && backend::is_per_thread(taken)) {
    throw_error<std::invalid_argument>(
        "a stream_scope takes no stream in a per-thread build, where none orders itself with the "
        "default stream");
  }
  if (on.handle != taken && backend::is_non_blocking(on.handle)) {
    throw_error<std::invalid_argument>(
        "a stream_scope needs a stream that orders itself with the default stream, and this one "
        "is non-blocking");
  }
  // This also covers an outer scope, and the plain streams that read a container with no edge.
  record_edge(stream_info{taken}, on);
  this_thread().scope = this;
}

GPUCONTAINERS_DETAIL_BODY open_scope::~open_scope() {
  detail::close_scope(this_thread().scope, this);
  if (backend::is_exiting()) return;
  quietly([this] {
    const named_call call("the end of a stream_scope", wait_reason::request);
    on.wait();
    const device_guard guard(on.device);
    detail::trim_idle_memory(stream_event::scope_ended, on.handle);
  });
}

GPUCONTAINERS_RUNTIME_END
