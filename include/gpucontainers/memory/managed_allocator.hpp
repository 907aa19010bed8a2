// Memory that migrates between the host and the device.
#pragma once

#include <gpucontainers/memory/block_allocator.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A standard allocator over `block_pool::managed()`, for our containers and the standard's.
///
///     auto shared = std::allocate_shared<settings>(managed_allocator<settings>());
template <class T>
class managed_allocator : public detail::block_allocator<T, memory_space::managed, 0> {
 public:
  template <class U>
  struct rebind {
    using other = managed_allocator<U>;
  };

  /// Never throws or waits.
  managed_allocator() = default;
  /// Never throws or waits.
  template <class U>
  constexpr managed_allocator(const managed_allocator<U>& /*other*/) noexcept {}
};

namespace detail {

template <class T>
inline constexpr bool waits_in_deallocate<managed_allocator<T>> = true;
template <class T>
inline constexpr bool hands_out_pool_blocks<managed_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
