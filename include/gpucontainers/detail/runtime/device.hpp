// Working on a device without disturbing the caller's choice of one.
#pragma once

#include <gpucontainers/detail/runtime/backend.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// Makes a device or a context current for one scope, and then puts back the context that was. A
/// negative number changes nothing.
class device_guard {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED explicit device_guard(int device) {
    if (device < 0 || backend::current_device() == device) return;
    const backend::selection current = backend::current_selection();
    backend::set_device(device);
    previous_ = current;
  }
  GPUCONTAINERS_DETAIL_COLD explicit device_guard(const backend::context& context) {
    const backend::selection current = backend::current_selection();
    backend::set_context(context);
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

GPUCONTAINERS_DETAIL_END
