// Host back end: one device, whose streams complete their work at once.
#pragma once

#include <gpucontainers/detail/runtime/error.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <chrono>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY const char* error_text(int /*status*/) { return "a CUDA error"; }
GPUCONTAINERS_DETAIL_BODY int exchange_capture_mode(int mode) { return mode; }
GPUCONTAINERS_DETAIL_BODY bool is_exiting() noexcept { return false; }
GPUCONTAINERS_DETAIL_BODY int device_count() { return 1; }
GPUCONTAINERS_DETAIL_BODY int current_device() { return 0; }
GPUCONTAINERS_DETAIL_BODY void set_device(int /*device*/) {}
GPUCONTAINERS_DETAIL_BODY selection current_selection() { return {}; }
GPUCONTAINERS_DETAIL_BODY void restore(const selection& /*saved*/) {}
GPUCONTAINERS_DETAIL_BODY bool try_synchronize_device(bool /*is_relaxed*/) {
  const host_wait waiting("a wait for the device, as in a blocking free", wait_reason::free);
  return true;
}
GPUCONTAINERS_DETAIL_BODY bool has_context() { return true; }
GPUCONTAINERS_DETAIL_BODY bool has_started() { return false; }
GPUCONTAINERS_DETAIL_BODY memory_space space_of_address(const void* /*address*/) {
  return memory_space::pageable;
}
GPUCONTAINERS_DETAIL_BODY bool can_access_peer(int /*device*/, int /*owner*/) { return false; }
GPUCONTAINERS_DETAIL_BODY bool is_in_use(int /*device*/) { return true; }
GPUCONTAINERS_DETAIL_BODY int device_of(native_stream /*stream*/) { return 0; }
GPUCONTAINERS_DETAIL_BODY int device_of_memory(const void* /*address*/) { return 0; }
GPUCONTAINERS_DETAIL_BODY bool may_share_allocation(const void* /*a*/, const void* /*b*/) {
  return true;
}
GPUCONTAINERS_DETAIL_BODY int unmapped_owner(const void* /*address*/) { return -1; }

GPUCONTAINERS_DETAIL_BODY context current_context() { return {}; }
GPUCONTAINERS_DETAIL_BODY context owning_context(const context& /*current*/) { return {}; }
GPUCONTAINERS_DETAIL_BODY void set_context(const context& /*chosen*/) {}
GPUCONTAINERS_DETAIL_BODY bool is_alive(const context& /*noted*/) noexcept { return true; }

GPUCONTAINERS_DETAIL_BODY native_stream spare_stream() noexcept { return nullptr; }

/// A stream is only an identity and a flag here.
GPUCONTAINERS_DETAIL_BODY native_stream create_stream(bool non_blocking) {
  return reinterpret_cast<native_stream>(new bool(non_blocking));
}
GPUCONTAINERS_DETAIL_BODY void destroy(native_stream stream) noexcept {
  delete reinterpret_cast<bool*>(stream);
}
GPUCONTAINERS_DETAIL_BODY bool is_non_blocking(native_stream stream) {
  return *reinterpret_cast<bool*>(stream);
}
GPUCONTAINERS_DETAIL_BODY bool is_capturing(native_stream /*stream*/) { return false; }
GPUCONTAINERS_DETAIL_BODY unsigned long long capture_id(native_stream /*stream*/) { return 0; }
GPUCONTAINERS_DETAIL_BODY unsigned long long peek_capture_id(native_stream /*stream*/) noexcept {
  return 0;
}
GPUCONTAINERS_DETAIL_BODY unsigned long long stream_id(native_stream stream) {
  return reinterpret_cast<std::uintptr_t>(stream);
}
GPUCONTAINERS_DETAIL_BODY void fail_in_capture(const char* action) {
  throw std::logic_error(action);
}
GPUCONTAINERS_DETAIL_BODY void call_when_graph_ends(native_stream /*stream*/,
                                                    void (*callback)(void*), void* payload) {
  callback(payload);
}
GPUCONTAINERS_DETAIL_BODY void refuse_capture(native_stream /*stream*/, const char* /*action*/) {}
GPUCONTAINERS_DETAIL_BODY void synchronize(native_stream /*stream*/) {
  const host_wait waiting("a wait for a stream");
}
GPUCONTAINERS_DETAIL_BODY bool is_done(native_stream /*stream*/) { return true; }

/// An event is the time at which it was recorded.
using event_time = std::chrono::steady_clock::time_point;
GPUCONTAINERS_DETAIL_BODY native_event create_event(bool /*timing*/) {
  return reinterpret_cast<native_event>(new event_time);
}
GPUCONTAINERS_DETAIL_BODY void destroy(native_event event) noexcept {
  delete reinterpret_cast<event_time*>(event);
}
GPUCONTAINERS_DETAIL_BODY void record(native_event event, native_stream /*stream*/) {
  *reinterpret_cast<event_time*>(event) = std::chrono::steady_clock::now();
}
GPUCONTAINERS_DETAIL_BODY void wait(native_stream /*stream*/, native_event /*event*/) {}
GPUCONTAINERS_DETAIL_BODY void synchronize(native_event /*event*/) {
  const host_wait waiting("a wait for an event", wait_reason::transfer);
}
GPUCONTAINERS_DETAIL_BODY bool is_done(native_event /*event*/) { return true; }
GPUCONTAINERS_DETAIL_BODY float elapsed_milliseconds(native_event start, native_event stop) {
  return std::chrono::duration<float, std::milli>(*reinterpret_cast<event_time*>(stop) -
                                                  *reinterpret_cast<event_time*>(start))
      .count();
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
