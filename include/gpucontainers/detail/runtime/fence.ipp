// The bodies of fence.hpp.
#pragma once

#include <gpucontainers/detail/runtime/checked/checks.hpp>
#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/fence.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// The host back end finishes its work at once.
inline use_log* use_log_of_gpus() noexcept {
  return backend::device_is_host ? nullptr : this_process().checked_uses.find();
}

GPUCONTAINERS_DETAIL_BODY lazy_event& lazy_event::operator=(lazy_event&& other) noexcept {
  lazy_event taken(std::move(other));
  std::swap(handle_, taken.handle_);
  std::swap(owner_, taken.owner_);
  is_timed_ = taken.is_timed_;
  return *this;
}

GPUCONTAINERS_DETAIL_BODY lazy_event::~lazy_event() {
  if (exists()) backend::destroy(handle_);
}

GPUCONTAINERS_DETAIL_BODY void lazy_event::record(const stream_info& stream) {
  const device_guard guard(stream.find_device());
  const backend::context owner = backend::owning_context();
  if (handle_ == nullptr || !(owner_ == owner)) {
    auto* const fresh = backend::create_event(is_timed_);
    if (exists()) backend::destroy(handle_);
    handle_ = fresh;
    owner_ = owner;
  }
  backend::record(handle_, stream.handle);
  if (use_log* const log = use_log_of_gpus()) log->note_record(handle_, stream);
}

GPUCONTAINERS_DETAIL_BODY void lazy_event::synchronize() const {
  if (exists()) backend::synchronize(handle_);
}

GPUCONTAINERS_DETAIL_BODY bool lazy_event::is_done() const {
  return !exists() || backend::is_done(handle_);
}

GPUCONTAINERS_DETAIL_COLD_BODY void lazy_event::make_wait(const stream_info& stream) const {
  if (handle_ == nullptr) return;
  const device_guard guard(stream.find_device());
  backend::wait(stream.handle, handle_);
  ++this_thread().counts.edges;
  if (use_log* const log = use_log_of_gpus()) log->note_wait(stream, handle_);
}

GPUCONTAINERS_DETAIL_COLD_BODY void record_edge(const stream_info& earlier,
                                                const stream_info& later) {
  if (earlier.handle == later.handle && earlier.find_device() == later.find_device()) return;
  lazy_event mark(false);
  mark.record(earlier);
  mark.make_wait(later);
}

GPUCONTAINERS_DETAIL_COLD_BODY void fence::set(const stream_info& stream,
                                               unsigned long long stream_id) {
  stream_id_ = stream_id;
  is_set_ = quietly([&] { point_.record(stream); });
  if (is_set_) return;
  const device_guard guard(stream.find_device());
  backend::synchronize(stream.handle);
}

GPUCONTAINERS_DETAIL_BODY void fence::wait() {
  // A `no_wait_scope` is told only of a point that is still ahead.
  if (is_set_ && (this_thread().no_wait_scopes == 0 || !is_done())) point_.synchronize();
  is_set_ = false;
}

GPUCONTAINERS_DETAIL_BODY void fence::refuse_wait(const char* action) {
  if (this_thread().no_wait_scopes != 0 && !is_done())
    detail::refuse_wait(action, wait_reason::transfer);
}

GPUCONTAINERS_DETAIL_BODY void fence::make_wait(const stream_info& stream) {
  if (is_set_ && !quietly([&] { point_.make_wait(stream); })) wait();
}

GPUCONTAINERS_RUNTIME_END
