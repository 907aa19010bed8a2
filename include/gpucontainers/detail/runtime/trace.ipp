// The bodies of trace.hpp.
#pragma once

#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <exception>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_BODY void trace_with_nvtx(tracer& ranges) noexcept {
  this_process().nvtx = &ranges;
}

GPUCONTAINERS_DETAIL_BODY traced::traced(const trace_span& span) noexcept : span_(span) { begin(); }

GPUCONTAINERS_DETAIL_BODY traced traced::of(span_kind kind, std::size_t bytes) noexcept {
  trace_span span{kind, kind == span_kind::transfer     ? "gpucontainers: transfer"
                        : kind == span_kind::allocation ? "gpucontainers: allocate"
                                                        : "gpucontainers: free"};
  span.bytes = bytes;
  return traced(span);
}

GPUCONTAINERS_DETAIL_BODY void traced::begin() noexcept {
  const process_state& process = this_process();
  by_ = {process.profile, process.nvtx.load(std::memory_order_acquire)};
  if (by_.nvtx != nullptr) by_.nvtx->begin(span_);
  if (by_.profile != nullptr) by_.profile->begin(span_);
}

GPUCONTAINERS_DETAIL_COLD_BODY void traced::end() const noexcept {
  if (by_.profile != nullptr) by_.profile->end(span_);
  if (by_.nvtx != nullptr) by_.nvtx->end(span_);
}

/// Keeps the first wait in a `no_wait_scope` for `report_missed_wait`. The clean-up after an
/// exception, such as a refusal, is not held against the program.
inline void note_wait(thread_state& thread, const char* what) noexcept {
  if (thread.no_wait_scopes == 0 || thread.missed_wait != nullptr || std::uncaught_exceptions() > 0)
    return;
  thread.missed_wait = thread.call != nullptr ? thread.call->span().name : what;
}

GPUCONTAINERS_DETAIL_COLD_BODY void report_missed_wait() {
  if (const char* const what = std::exchange(this_thread().missed_wait, nullptr))
    throw_error<std::logic_error>("earlier, the host waited in a no_wait_scope, for %s", what);
}

GPUCONTAINERS_DETAIL_BODY void refuse_wait(const char* action, wait_reason reason) {
  const thread_state& thread = this_thread();
  if (thread.call != nullptr) {
    action = thread.call->span_.name;
    if (thread.call->span_.reason == wait_reason::none) thread.call->span_.reason = reason;
  }
  if (thread.no_wait_scopes == 0 || thread.unfinished_steps != 0) return;
  throw_error<std::logic_error>(
      "%s would wait in a no_wait_scope%s", action,
      reason == wait_reason::blocking_call ? "; give it a stream, or open a stream_scope" : "");
}

GPUCONTAINERS_DETAIL_BODY named_call::named_call(const char* name, wait_reason reason,
                                                 call_subject subject, bool hears)
    : traced(span_kind::call, name), thread_(this_thread()), waits_before_(thread_.counts.waits) {
  const bool is_outermost = thread_.call == nullptr;
  if (thread_.missed_wait != nullptr && is_outermost && thread_.unfinished_steps == 0)
    report_missed_wait();
  if (reason != wait_reason::none) refuse_wait(name, reason);
  span_.reason = reason;
  span_.subject = subject;
  hears_ = hears && subject < call_subject::thrust;
  if (!is_outermost) return;
  thread_.call = this;
  begin();
}

GPUCONTAINERS_DETAIL_BODY named_call::~named_call() {
  end_changes();
  if (span_.subject >= call_subject::thrust && span_.reason != wait_reason::none && !has_waited() &&
      std::uncaught_exceptions() == 0) {
    ++thread_.counts.waits;
    ++thread_.counts.waits_in_thrust;
    thread_.call->span_.has_hidden_wait = true;
    note_wait(thread_, span_.name);
  }
  if (thread_.call == this) thread_.call = nullptr;
}

GPUCONTAINERS_DETAIL_BODY host_wait::host_wait(const char* what, wait_reason reason) noexcept
    : traced(span_kind::wait, what) {
  thread_state& thread = this_thread();
  ++thread.counts.waits;
  note_wait(thread, what);
  span_.reason = reason;
  begin();
}

GPUCONTAINERS_DETAIL_COLD_BODY host_wait::host_wait() noexcept
    : traced(span_kind::free, "gpucontainers: free") {
  note_wait(this_thread(), "a free by the driver");
  span_.reason = wait_reason::free;
  begin();
}

GPUCONTAINERS_RUNTIME_END
