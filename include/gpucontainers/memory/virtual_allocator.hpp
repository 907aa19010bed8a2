// Device memory that grows in place.
#pragma once

#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/memory/device_malloc.hpp>

#ifndef GPUCONTAINERS_COMPILED
#include <gpucontainers/detail/memory/mapped_range.ipp>
#endif

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN
/// Reserves a large range of addresses for each block and maps pages behind its end as it grows, so
/// a vector grows without a copy and its pointers stay valid. A block takes whole pages, 2 MiB on
/// most GPUs, so this suits a few large vectors.
///
///     device_vector<float, virtual_allocator<float>> samples;
template <class T>
class virtual_allocator : public detail::device_allocator_base<T, virtual_allocator<void>> {
 public:
  using is_always_equal = std::true_type;
  template <class U>
  struct rebind {
    using other = virtual_allocator<U>;
  };

  /// Each block can grow to the size of the device's memory. Once over a thousand have used up most
  /// of the address space, a small one can grow to 256 MiB, and its vector then moves once. Never
  /// throws or waits.
  virtual_allocator() = default;
  /// Each block can grow to `reserved_bytes`; beyond that a vector moves. Never throws or waits.
  explicit virtual_allocator(std::size_t reserved_bytes) noexcept
      : reserved_bytes_(reserved_bytes) {}
  /// Never throws or waits.
  template <class U>
  virtual_allocator(const virtual_allocator<U>& other) noexcept
      : reserved_bytes_(other.reserved_bytes_) {}

  /// Memory on the current device. May wait for the device. Throws `out_of_memory`,
  /// `std::length_error` and `cuda_error`, also where the device cannot map pages.
  [[nodiscard]] device_ptr<T> allocate(std::size_t count) {
    return device_ptr<T>(detail::allocate_mapped(detail::checked_bytes<T>(count), reserved_bytes_));
  }

  /// Waits for the whole device that holds the block, then frees it. Never throws.
  void deallocate(device_ptr<T> block, std::size_t /*count*/) noexcept {
    detail::free_mapped(block.get());
  }

  /// Grows a block in place; false if its address range is too short. May wait for the device.
  /// Throws `out_of_memory`, since a new block would not fit either, `std::length_error` and
  /// `cuda_error`.
  bool try_expand(device_ptr<T> block, std::size_t old_count, std::size_t new_count) {
    return detail::try_expand_mapped(block.get(), old_count * sizeof(T),
                                     detail::checked_bytes<T>(new_count));
  }

  /// Gives back the pages beyond `new_count`, but for the rest of one mapping. No work may still
  /// use them. May wait for the device. Throws `cuda_error`.
  bool try_shrink(device_ptr<T> block, std::size_t /*old_count*/, std::size_t new_count) {
    detail::shrink_mapped(block.get(), new_count * sizeof(T));
    return true;
  }

 private:
  template <class>
  friend class virtual_allocator;

  /// Mappings outlive `cudaDeviceReset`, as a pool's blocks do.
  friend void gpucontainers_deallocate_after_reset(const virtual_allocator& /*self*/, int device,
                                                   device_ptr<T> block,
                                                   std::size_t /*count*/) noexcept {
    detail::free_mapped_after_reset(device, block.get());
  }

  std::size_t reserved_bytes_ = 0;
};

namespace detail {

template <class T>
inline constexpr bool waits_in_deallocate<virtual_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
