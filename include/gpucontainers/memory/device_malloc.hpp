// Plain cudaMalloc memory, for IPC, peer access and CUDA-aware MPI.
#pragma once

#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/memory/device_pool.hpp>
#include <gpucontainers/memory/device_ptr.hpp>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Uninitialised memory on the current device, aligned to 256 bytes; null for no bytes. Waits only
/// when memory has run out. Throws `out_of_memory`, `std::length_error` and `cuda_error`.
[[nodiscard]] inline device_ptr<void> device_malloc(std::size_t bytes) {
  return device_ptr<void>(detail::allocate_unpooled(bytes, 1));
}

/// Room for `count` elements. Waits and throws like the untyped form.
template <class T>
[[nodiscard]] device_ptr<T> device_malloc(std::size_t count) {
  static_assert(alignof(T) <= detail::backend::allocation_alignment,
                "gpucontainers: device_malloc aligns to 256 bytes; use device_malloc_allocator<T>");
  return device_ptr<T>(gpucontainers::device_malloc(detail::checked_bytes<T>(count)));
}

/// Waits for the whole device, then frees what `device_malloc` gave. Never throws.
inline void device_free(device_ptr<void> block) noexcept { detail::free_unpooled(block.get(), 1); }

/// One `cudaMalloc` a block, for IPC and CUDA-aware MPI. A stream-ordered container waits for its
/// stream before it frees one.
///
///     device_vector<float, device_malloc_allocator<float>> for_ipc(n);
template <class T>
class device_malloc_allocator
    : public detail::device_allocator_base<T, device_malloc_allocator<void>> {
 public:
  template <class U>
  struct rebind {
    using other = device_malloc_allocator<U>;
  };

  /// Never throws or waits.
  device_malloc_allocator() = default;
  /// Never throws or waits.
  template <class U>
  GPUCONTAINERS_HOST_DEVICE constexpr device_malloc_allocator(
      const device_malloc_allocator<U>& /*other*/) noexcept {}

  /// Memory on the current device. Waits only when memory has run out. Throws `out_of_memory`,
  /// `std::length_error` and `cuda_error`.
  [[nodiscard]] device_ptr<T> allocate(std::size_t count, device_ptr<const T> /*hint*/ = nullptr) {
    return device_ptr<T>(detail::allocate_unpooled(detail::checked_bytes<T>(count), alignof(T)));
  }

  /// Waits for the whole device that holds the block, then frees it. Never throws.
  void deallocate(device_ptr<T> block, std::size_t /*count*/) noexcept {
    detail::free_unpooled(block.get(), alignof(T));
  }
};

namespace detail {

template <class T>
inline constexpr bool waits_in_deallocate<device_malloc_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
