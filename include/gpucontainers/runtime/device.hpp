// Working on a device without disturbing the caller's choice of one.
#pragma once

#include <gpucontainers/runtime/backend.hpp>
#include <gpucontainers/runtime/deferred.hpp>
#include <gpucontainers/runtime/utility.hpp>

namespace gpucontainers::detail {

/// Stands for a device that has not been looked up, or for whichever is current.
inline constexpr int unknown_device = -1;

/// Makes a device current for one scope.
class device_guard {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED explicit device_guard(int device) {
    if (device == unknown_device) return;
    const int current = backend::current_device();
    if (current == device) return;
    backend::set_device(device);
    previous_ = current;
  }
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (previous_ != unknown_device) restore(previous_);
  }

 private:
  GPUCONTAINERS_DETAIL_OUTLINED static void restore(int device) noexcept {
    quietly([device] { backend::set_device(device); });
  }

  int previous_ = unknown_device;
};

/// Waits for all the work on the current device, as freeing without a stream must.
GPUCONTAINERS_DETAIL_OUTLINED inline void wait_for_device() {
  backend::refuse_capture(backend::default_stream(), "waiting for the device");
  backend::synchronize_device();
  deferred_free::run_due();
}

/// Any GPU can reach pinned and managed memory. Those that the process never used are left alone.
inline void wait_for_every_device() {
  for (int device = 0; device < backend::device_count(); ++device) {
    if (!backend::is_in_use(device)) continue;
    const device_guard guard(device);
    wait_for_device();
  }
}

}  // namespace gpucontainers::detail
