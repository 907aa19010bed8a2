// The bodies of device.hpp.
#pragma once

#include <gpucontainers/detail/runtime/device.hpp>

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_COLD_BODY void device_guard::select(int device) {
  const backend::selection current = backend::current_selection();
  backend::set_device(device);
  previous_ = current;
}

GPUCONTAINERS_DETAIL_BODY device_guard::device_guard(const backend::context& context)
    : previous_(backend::current_selection()) {
  backend::set_context(context);
}

GPUCONTAINERS_DETAIL_COLD_BODY void device_guard::restore() const noexcept {
  quietly([this] { backend::restore(previous_); });
}

GPUCONTAINERS_RUNTIME_END
