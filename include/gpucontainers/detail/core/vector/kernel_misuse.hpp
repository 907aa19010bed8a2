// Stopping a kernel from using a container that owns its elements.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>

#include <cstdio>

#ifdef __CUDACC__
// Never defined. Only the assembler knows what a kernel really reaches, and its error gives this
// name.
extern "C" __device__ void gpucontainers_error_pass_the_kernel_a_view_and_not_the_container();
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// A container passed by value is a deep copy, so the kernel's writes would be lost. One of managed
/// memory is let through, since it may itself live there and be reached by a pointer.
template <memory_space Space>
GPUCONTAINERS_HOST_DEVICE void refuse_device_code() noexcept {
#ifdef __CUDA_ARCH__
  if constexpr (Space != memory_space::managed) {
    gpucontainers_error_pass_the_kernel_a_view_and_not_the_container();
  }
#endif
}

/// The compiler cannot tell such a container from a copy in a kernel's parameters, but its address
/// can. Access that may write to the copy stops the kernel.
template <memory_space Space>
GPUCONTAINERS_HOST_DEVICE void refuse_writes_to_a_copy(
    [[maybe_unused]] const void* container) noexcept {
#ifdef __CUDA_ARCH__
  if (Space != memory_space::managed || __isGlobal(container) != 0) return;
  printf("gpucontainers: a container passed by value is a copy; pass the kernel a view\n");
  __trap();
#endif
}

GPUCONTAINERS_DETAIL_END
