// What the library's stateless allocators have in common.
#pragma once

#include <gpucontainers/detail/memory/pointer_traits.hpp>
#include <gpucontainers/detail/runtime.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// Whether the plain `deallocate` of exactly this type waits for the device, so that a blocking
/// container need not do so too.
template <class A>
inline constexpr bool waits_in_deallocate = false;

/// Whether each block of exactly this type comes straight from a pool, and goes straight back. A
/// user's arena may free its block while a container still points into it.
template <class A>
inline constexpr bool hands_out_pool_blocks = false;

/// All allocators of one `Family` are equal, whatever their element types.
template <class Family>
struct stateless_family {
  /// Never throws or waits.
  friend constexpr bool operator==(stateless_family /*a*/, stateless_family /*b*/) noexcept {
    return true;
  }
  /// Never throws or waits.
  friend constexpr bool operator!=(stateless_family /*a*/, stateless_family /*b*/) noexcept {
    return false;
  }
};

/// The classic members, which Thrust's containers and allocators derived from Thrust's expect.
/// `is_always_equal` is left to be deduced, so that a derived allocator may add state.
template <class T, class Family>
struct device_allocator_base : stateless_family<Family> {
  using value_type = T;
  using pointer = device_ptr<T>;
  using const_pointer = device_ptr<const T>;
  using reference = typename pointer::reference;
  using const_reference = typename const_pointer::reference;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;

  static constexpr memory_space space = memory_space::device;

  /// The most elements that one block can hold. Never throws or waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE constexpr size_type max_size() const noexcept {
    return max_elements<T>;
  }

  /// The address of an element. Never throws or waits.
  template <class U, require<adds_qualifiers<T, U>> = 0>
  GPUCONTAINERS_HOST_DEVICE device_ptr<U> address(device_reference<U> element) const noexcept {
    return &element;
  }
};

GPUCONTAINERS_DETAIL_END
