// Working on a device without disturbing the caller's choice of one.
#pragma once

#include <gpucontainers/detail/runtime/backend.hpp>

GPUCONTAINERS_RUNTIME_BEGIN

/// Makes a device or a context current for one scope, and then puts back the context that was. A
/// negative number changes nothing.
class device_guard {
 public:
  explicit device_guard(int device) {
    if (device >= 0 && device != backend::current_device()) select(device);
  }
  explicit device_guard(const backend::context& context);
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (previous_.device != unknown_device) restore();
  }

 private:
  void select(int device);
  void restore() const noexcept;

  backend::selection previous_{unknown_device};
};

GPUCONTAINERS_RUNTIME_END
