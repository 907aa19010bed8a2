// An allocator's own `construct` and `destroy`, and calling them in a kernel.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>

#include <cstring>
#include <memory>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class A, class... Args>
using construct_call = decltype(std::declval<A&>().construct(
    std::declval<typename A::value_type*>(), std::declval<Args>()...));

template <class A>
using destroy_call = decltype(std::declval<A&>().destroy(std::declval<typename A::value_type*>()));

// Before C++20, `std::allocator` has hooks that do nothing special and are host-only, and
// allocators derived from it inherit them. The class in the member's type gives that away.
template <class A, class T = typename A::value_type>
using standard_construct = std::enable_if_t<
    std::is_convertible_v<decltype(&A::template construct<T>), void (std::allocator<T>::*)(T*)>>;

template <class A, class T = typename A::value_type>
using standard_destroy = std::enable_if_t<
    std::is_convertible_v<decltype(&A::template destroy<T>), void (std::allocator<T>::*)(T*)>>;

template <class A, class... Args>
inline constexpr bool has_construct =
    is_detected<construct_call, A, Args...> && !is_detected<standard_construct, A>;

template <class A>
inline constexpr bool has_destroy =
    is_detected<destroy_call, A> && !is_detected<standard_destroy, A>;

/// Whether copying or moving an element is no more than copying its bytes.
template <class A, class T = typename A::value_type>
inline constexpr bool copies_as_bytes =
    is_bytewise<T> && !has_construct<A, const T&> && !has_construct<A, T>;

template <class A, class T = typename A::value_type>
inline constexpr bool needs_destroy = has_destroy<A> || !std::is_trivially_destructible_v<T>;

/// Constructs and destroys through an allocator in device code. It holds the allocator's bytes,
/// because allocators commonly have copy constructors that only the host can call.
template <class A>
class allocator_writer {
  using T = typename A::value_type;

 public:
  static constexpr bool is_plain = copies_as_bytes<A>;

  explicit allocator_writer(const A& allocator) noexcept {
    if constexpr (!std::is_empty_v<A>) {
      std::memcpy(image_.bytes, static_cast<const void*>(std::addressof(allocator)), sizeof(A));
    }
  }

  template <class... Args>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(T* to, Args&&... args) const {
    if constexpr (has_construct<A, Args...>) {
      bytes_of<A> image = image_;
      reinterpret_cast<A&>(image).construct(to, static_cast<Args&&>(args)...);
    } else {
      constructing_writer<T>{}(to, static_cast<Args&&>(args)...);
    }
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void destroy(T* element) const {
    if constexpr (has_destroy<A>) {
      bytes_of<A> image = image_;
      reinterpret_cast<A&>(image).destroy(element);
    } else {
      element->~T();
    }
  }

 private:
  bytes_of<A> image_{};
};

GPUCONTAINERS_DETAIL_END
