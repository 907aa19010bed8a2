// The checks that views make of their indices and of the memory that they are given.
#pragma once

#include <gpucontainers/detail/runtime/streams/view_stamp.hpp>

GPUCONTAINERS_DETAIL_BEGIN

// `axis` counts planes, rows and columns from zero, and is 3 for a range with no shape.

GPUCONTAINERS_HOST_DEVICE constexpr const char* axis_name(int axis) noexcept {
  return axis == 0 ? "plane" : axis == 1 ? "row" : axis == 2 ? "column" : "index";
}

#ifdef __CUDA_ARCH__
/// Outlined, since it would be most of a checked kernel.
__device__ __noinline__ inline void trap_for_index(std::size_t index, std::size_t size, int axis) {
  GPUCONTAINERS_DETAIL_TRAP("%s %llu is out of range for size %llu", axis_name(axis),
                            static_cast<unsigned long long>(index),
                            static_cast<unsigned long long>(size));
}
#endif

/// Device code cannot throw, so there a bad slice stops the kernel.
GPUCONTAINERS_HOST_DEVICE inline void check_slice_anywhere(std::size_t offset, std::size_t count,
                                                           std::size_t size,
                                                           [[maybe_unused]] int axis = 3) {
#ifdef __CUDA_ARCH__
  if (offset <= size && count <= size - offset) return;
  is_checked ? detail::trap_for_index(offset + (count != 0 ? count - 1 : 0), size, axis) : __trap();
#else
  check_slice(offset, count, size);
#endif
}

GPUCONTAINERS_HOST_DEVICE inline void check_index_anywhere(std::size_t index, std::size_t size,
                                                           int axis = 3) {
  if (index < size) return;
#ifdef __CUDA_ARCH__
  is_checked ? detail::trap_for_index(index, size, axis) : __trap();
#else
  throw_error<std::out_of_range>("%s %zu is out of range for size %zu",
                                 is_checked ? axis_name(axis) : "index", index, size);
#endif
}

/// Nothing at all outside checked mode.
GPUCONTAINERS_HOST_DEVICE inline void check_access([[maybe_unused]] std::size_t index,
                                                   [[maybe_unused]] std::size_t size,
                                                   [[maybe_unused]] int axis = 3) {
  if constexpr (is_checked) detail::check_index_anywhere(index, size, axis);
}

/// A parameter of deleted constructors: every compiler's error spells out its name.
struct a_kernel_cannot_reach_host_memory_so_copy_it_to_a_device_container {};

GPUCONTAINERS_DETAIL_END
