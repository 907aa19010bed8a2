// Host back end: one device, whose streams complete their work at once.
#pragma once

#include <gpucontainers/detail/runtime/error.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/state.hpp>

#include <chrono>
#include <cstdint>

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

using native_stream = CUstream_st*;
using native_event = std::chrono::steady_clock::time_point*;

inline constexpr bool device_is_host = true;

inline bool is_exiting() noexcept { return false; }
inline int device_count() { return 1; }
inline int current_device() { return 0; }
inline void set_device(int /*device*/) {}
struct selection {
  int device = 0;
};
inline selection current_selection() { return {}; }
inline void restore(const selection& /*saved*/) {}
inline bool try_synchronize_device() { return ++this_thread().counts.waits, true; }
inline bool has_context() { return true; }
inline bool has_started() { return false; }
inline memory_space space_of_address(const void* /*address*/) { return memory_space::pageable; }
inline bool can_access_peer(int /*device*/, int /*owner*/) { return false; }
inline bool is_in_use(int /*device*/) { return true; }
inline int device_of(native_stream /*stream*/) { return 0; }
inline int device_of_memory(const void* /*address*/) { return 0; }
inline bool may_share_allocation(const void* /*a*/, const void* /*b*/) { return true; }
inline int unmapped_owner(const void* /*address*/) { return -1; }

struct context {
  friend bool operator==(context /*a*/, context /*b*/) noexcept { return true; }
};
inline context current_context() { return {}; }
inline context owning_context(const context& /*current*/ = {}) { return {}; }
inline void set_context(const context& /*chosen*/) {}
inline bool is_alive(const context& /*noted*/) noexcept { return true; }

GPUCONTAINERS_HOST_DEVICE inline native_stream default_stream() noexcept { return nullptr; }

inline native_stream legacy_stream() noexcept { return nullptr; }
inline native_stream spare_stream() noexcept { return nullptr; }
inline bool is_per_thread(native_stream /*stream*/) noexcept { return false; }

/// A stream is only an identity and a flag here.
inline native_stream create_stream(bool non_blocking) {
  return reinterpret_cast<native_stream>(new bool(non_blocking));
}
inline void destroy(native_stream stream) noexcept { delete reinterpret_cast<bool*>(stream); }
inline bool is_non_blocking(native_stream stream) { return *reinterpret_cast<bool*>(stream); }
inline bool is_capturing(native_stream /*stream*/) { return false; }
inline unsigned long long capture_id(native_stream /*stream*/) { return 0; }
inline constexpr unsigned long long unknown_capture = ~0ULL;
inline unsigned long long peek_capture_id(native_stream /*stream*/) noexcept { return 0; }
inline unsigned long long stream_id(native_stream stream) {
  return reinterpret_cast<std::uintptr_t>(stream);
}
[[noreturn]] inline void fail_in_capture(const char* action) { throw std::logic_error(action); }
struct beside_capture {
  explicit beside_capture(bool /*is_needed*/ = true) noexcept {}
};
inline void call_when_graph_ends(native_stream /*stream*/, void (*callback)(void*), void* payload) {
  callback(payload);
}
inline void refuse_capture(native_stream /*stream*/, const char* /*action*/) {}
inline void synchronize(native_stream /*stream*/) { ++this_thread().counts.waits; }
inline bool is_done(native_stream /*stream*/) { return true; }

inline native_event create_event(bool /*timing*/) {
  return new std::chrono::steady_clock::time_point;
}
inline void destroy(native_event event) noexcept { delete event; }
inline void record(native_event event, native_stream /*stream*/) {
  *event = std::chrono::steady_clock::now();
}
inline void wait(native_stream /*stream*/, native_event /*event*/) {}
inline void synchronize(native_event /*event*/) { ++this_thread().counts.waits; }
inline bool is_done(native_event /*event*/) { return true; }
inline float elapsed_milliseconds(native_event start, native_event stop) {
  return std::chrono::duration<float, std::milli>(*stop - *start).count();
}

}  // namespace backend
GPUCONTAINERS_DETAIL_END
