// The checks that views make of their indices and of the memory that they are given.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime.hpp>

#include <cstdio>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// Device code cannot throw, so there a bad slice stops the kernel.
GPUCONTAINERS_HOST_DEVICE inline void check_slice_anywhere(std::size_t offset, std::size_t count,
                                                           std::size_t size) {
#ifdef __CUDA_ARCH__
  if (offset > size || count > size - offset) __trap();
#else
  check_slice(offset, count, size);
#endif
}

GPUCONTAINERS_HOST_DEVICE inline void check_index_anywhere(std::size_t index, std::size_t size) {
#ifdef __CUDA_ARCH__
  if (index < size) return;
  if constexpr (is_checked) {
    printf("gpucontainers: index %lu is out of range for size %lu\n", index, size);
  }
  __trap();
#else
  check_index(index, size);
#endif
}

/// Nothing at all outside checked mode.
GPUCONTAINERS_HOST_DEVICE inline void check_access([[maybe_unused]] std::size_t index,
                                                   [[maybe_unused]] std::size_t size) {
  if constexpr (is_checked) check_index_anywhere(index, size);
}

/// A parameter of deleted constructors: every compiler's error spells out its name.
struct a_kernel_cannot_reach_host_memory_so_copy_it_to_a_device_container {};

GPUCONTAINERS_DETAIL_END
