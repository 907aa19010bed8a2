// Working on a device without disturbing the caller's choice of one.
#pragma once

#include <gpucontainers/runtime/detail/backend.hpp>
#include <gpucontainers/runtime/detail/deferred.hpp>
#include <gpucontainers/runtime/detail/stream_record.hpp>
#include <gpucontainers/runtime/detail/utility.hpp>

#include <atomic>
#include <utility>

namespace gpucontainers::detail {

/// Makes a device current for one scope, and then puts back the context that was.
class device_guard {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED explicit device_guard(int device) {
    if (device == unknown_device || backend::current_device() == device) return;
    const backend::selection current = backend::current_selection();
    backend::set_device(device);
    previous_ = current;
  }
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (previous_.device != unknown_device) restore();
  }

 private:
  GPUCONTAINERS_DETAIL_OUTLINED void restore() const noexcept {
    quietly([this] { backend::restore(previous_); });
  }

  backend::selection previous_{unknown_device};
};

/// Waits for all the work on the current device, as freeing without a stream must. False if a
/// capture stands in the way.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_wait_for_device() {
  const bool has_waited = !backend::is_capturing(backend::legacy_stream()) &&
                          !stream_record::is_any_non_blocking_captured() &&
                          backend::try_synchronize_device();
  if (has_waited) run_due_frees();
  return has_waited;
}

/// Any GPU can reach pinned and managed memory. Those that the process never used are left alone.
inline bool try_wait_for_every_device() {
  const int current = backend::current_device();
  for (int device = 0; device < backend::device_count(); ++device) {
    // A context of the user's own leaves the primary one unused.
    if (!backend::is_in_use(device) && (device != current || !backend::has_context())) continue;
    const device_guard guard(device);
    if (!try_wait_for_device()) return false;
  }
  return true;
}

GPUCONTAINERS_DETAIL_OUTLINED inline void wait_for_device() {
  if (!try_wait_for_device()) backend::fail_in_capture("waiting for the device");
}

inline void wait_for_every_device() {
  if (!try_wait_for_every_device()) backend::fail_in_capture("waiting for the device");
}

/// The stream to free on, in place of `stream`, just after a wait for the device. Another thread
/// may begin a capture at any moment, which a use of the legacy stream would spoil.
inline backend::native_stream stream_after_wait(backend::native_stream stream) noexcept {
  return stream == backend::legacy_stream() ? backend::per_thread_stream() : stream;
}

/// Set for good once managed memory is allocated on a device without concurrent access to it.
GPUCONTAINERS_DETAIL_SHARED inline std::atomic<bool> managed_needs_idle_device{false};

inline void note_managed_memory_on(int device) {
  if (!backend::has_concurrent_managed_access(device)) managed_needs_idle_device = true;
}

/// Waits until the CPU may touch managed memory at all.
inline void await_managed_access() {
  if (managed_needs_idle_device.load(std::memory_order_relaxed)) wait_for_every_device();
}

}  // namespace gpucontainers::detail
