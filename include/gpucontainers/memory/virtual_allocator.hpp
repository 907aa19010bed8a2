// Device memory that grows in place.
#pragma once

#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/detail/memory/mapped_range.hpp>
#include <gpucontainers/memory/device_malloc.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>

GPUCONTAINERS_NAMESPACE_BEGIN
/// Reserves a large range of addresses for each block and maps pages behind its end as it grows, so
/// a vector grows without a copy and its pointers stay valid. A block takes whole pages, 2 MiB on
/// most GPUs, so this suits a few large vectors.
///
///     device_vector<float, virtual_allocator<float>> samples;
template <class T>
class virtual_allocator : public detail::device_allocator_base<T, detail::mapped_range> {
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
    const std::size_t bytes = detail::checked_bytes<T>(count);
    if (bytes == 0) return nullptr;
    const std::size_t total = detail::backend::total_device_bytes();
    const std::size_t limit = (std::min)(addresses_for(bytes, total), total);
    return device_ptr<T>(detail::allocate_or_release(bytes, [&]() -> void* {
      if (bytes > total) return nullptr;
      auto reserved = std::make_unique<detail::mapped_range>((std::max)(limit, bytes));
      // Any range will do where the long one is not to be had.
      for (std::size_t less = limit / 2; reserved->first() == nullptr; less /= 2) {
        if (less < bytes) return nullptr;
        reserved = std::make_unique<detail::mapped_range>(less);
      }
      // It is listed before it has pages, so that no grant can miss them.
      detail::this_process().grant_mapped_ranges = detail::grant_mapped_ranges;
      detail::address_table::instance().add(reserved.get());
      detail::mapped_range& range = *reserved.release();
      detail::rollback give_back([&] { detail::destroy_mapped_range(range.first()); });
      if (!range.try_grow(bytes)) return nullptr;
      give_back.dismiss();
      return range.first();
    }));
  }

  /// Waits for the whole device that holds the block, then frees it. Never throws.
  void deallocate(device_ptr<T> block, std::size_t /*count*/) noexcept {
    if (!block) return;
    detail::quietly([&] {
      detail::retire(detail::mapped_range_at(block.get()).device,
                     [block] { detail::destroy_mapped_range(block.get()); });
    });
  }

  /// Grows a block in place; false if its address range is too short. May wait for the device.
  /// Throws `out_of_memory`, since a new block would not fit either, `std::length_error` and
  /// `cuda_error`.
  bool try_expand(device_ptr<T> block, std::size_t old_count, std::size_t new_count) {
    detail::mapped_range& range = detail::mapped_range_at(block.get());
    const std::size_t bytes = detail::checked_bytes<T>(new_count);
    if (!range.can_hold(bytes)) return false;
    const detail::device_guard guard(range.device);
    detail::allocate_or_release(bytes - old_count * sizeof(T), [&]() -> void* {
      return range.try_grow(bytes) ? range.first() : nullptr;
    });
    return true;
  }

  /// Gives back the pages beyond `new_count`, but for the rest of one mapping. No work may still
  /// use them. May wait for the device. Throws `cuda_error`.
  bool try_shrink(device_ptr<T> block, std::size_t /*old_count*/, std::size_t new_count) {
    detail::mapped_range_at(block.get()).shrink(new_count * sizeof(T));
    return true;
  }

 private:
  template <class>
  friend class virtual_allocator;

  /// Mappings outlive `cudaDeviceReset`, as a pool's blocks do.
  friend void gpucontainers_deallocate_after_reset(const virtual_allocator& /*self*/, int device,
                                                   device_ptr<T> block,
                                                   std::size_t /*count*/) noexcept {
    if (detail::backend::is_exiting()) return;
    detail::quietly([&] {
      detail::retire_later(device, [block] { detail::destroy_mapped_range(block.get()); });
    });
  }

  /// A device holds few large blocks, so there are always addresses for those.
  [[nodiscard]] std::size_t addresses_for(std::size_t bytes, std::size_t total) const noexcept {
    constexpr std::size_t short_range = detail::threshold::short_range_bytes;
    if (reserved_bytes_ != 0) return reserved_bytes_;
    return bytes > short_range || detail::mapped_range::has_room_for(total) ? total : short_range;
  }

  std::size_t reserved_bytes_ = 0;
};

namespace detail {

template <class T>
inline constexpr bool waits_in_deallocate<virtual_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
