// Whether a kernel can use memory that may be on another GPU. The kernel's device must be current.
#pragma once

#include <gpucontainers/detail/memory/device_memory.hpp>

#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

/// The GPU that holds `address` if it is out of the current one's reach, or `unknown_device`.
GPUCONTAINERS_DETAIL_OUTLINED inline int unreachable_owner(const void* address) {
  if (address == nullptr || backend::device_count() == 1) return unknown_device;
  const int owner = backend::unmapped_owner(address);
  return owner < 0 || device_memory::of(owner).is_accessible_from(backend::current_device())
             ? unknown_device
             : owner;
}

/// Throws where a kernel would fault, which no program can recover from.
GPUCONTAINERS_DETAIL_OUTLINED inline void check_reach(const void* address) {
  const int owner = unreachable_owner(address);
  if (owner == unknown_device) return;
  const int device = backend::current_device();
  throw_error<std::invalid_argument>(
      "work on device %d cannot reach elements on device %d; copy them over first, or call "
      "device_pool::of(%d).grant_access(%d)",
      device, owner, owner, device);
}

GPUCONTAINERS_DETAIL_END
