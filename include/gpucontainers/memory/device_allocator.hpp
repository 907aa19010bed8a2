// The default allocator of device containers.
#pragma once

#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/memory/device_pool.hpp>
#include <gpucontainers/memory/device_ptr.hpp>

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class T, std::size_t LeastAlignment>
class pool_allocator : public device_allocator_base<T, pool_allocator<void, LeastAlignment>> {
  // Not a constant, so that `T` may be incomplete until something is allocated.
  static constexpr std::size_t alignment() { return (std::max)(alignof(T), LeastAlignment); }

 public:
  /// Memory on the current device that any stream may use at once. Waits for the default stream.
  /// Throws `out_of_memory`, `std::length_error` and `cuda_error`.
  [[nodiscard]] device_ptr<T> allocate(std::size_t count) {
    if (count == 0) return nullptr;
    return device_ptr<T>(
        device_memory::of(backend::current_device())
            .allocate_sync(default_stream(), detail::checked_bytes<T>(count), alignment()));
  }

  /// Waits for the whole device that holds the block, then gives it back. Never throws.
  void deallocate(device_ptr<T> block, std::size_t /*count*/) noexcept {
    if (!block || backend::is_exiting()) return;
    detail::quietly([&] {
      device_memory::of(backend::device_of_memory(block.get())).deallocate_sync(block.get());
    });
  }

  /// Memory on the stream's device, for work queued on `stream` from now on. Waits only when
  /// memory has run out. Throws `out_of_memory`, `std::length_error` and `cuda_error`.
  [[nodiscard]] device_ptr<T> allocate(stream_ref stream, std::size_t count) {
    const std::size_t bytes = detail::checked_bytes<T>(count);
    if (bytes == 0) return nullptr;
    return device_ptr<T>(
        device_memory::of(stream.device()).allocate(info_of(stream), bytes, alignment()));
  }

  /// Gives the block back behind the work now in `stream`, which must be on the block's device.
  /// Never throws. Waits only on a device without pools.
  void deallocate(stream_ref stream, device_ptr<T> block, std::size_t count) noexcept {
    if (!block || backend::is_exiting()) return;
    detail::quietly([&] {
      device_memory::of(stream.device())
          .deallocate(info_of(stream), block.get(), count * sizeof(T));
    });
  }

 private:
  friend void gpucontainers_deallocate_after_reset(const pool_allocator& /*self*/, int device,
                                                   device_ptr<T> block,
                                                   std::size_t /*count*/) noexcept {
    if (!backend::is_exiting())
      detail::quietly([&] { device_memory::of(device).deallocate_after_reset(block.get()); });
  }
};

}  // namespace detail

/// Allocates from `device_pool`. The plain forms and blocking containers get `cudaMalloc` memory.
/// What is allocated on a stream cannot be shared through `cudaIpcGetMemHandle`, and ignores
/// `cudaDeviceEnablePeerAccess`.
///
///     thrust::device_vector<float, device_allocator<float>> pooled(n);
template <class T>
class device_allocator : public detail::pool_allocator<T, 1> {
 public:
  template <class U>
  struct rebind {
    using other = device_allocator<U>;
  };

  /// Never throws or waits.
  device_allocator() = default;
  /// Never throws or waits.
  template <class U>
  GPUCONTAINERS_HOST_DEVICE constexpr device_allocator(
      const device_allocator<U>& /*other*/) noexcept {}
};

namespace detail {

template <class T>
inline constexpr bool hands_out_pool_blocks<device_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
