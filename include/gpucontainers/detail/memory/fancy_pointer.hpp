// What `device_ptr` and `universal_ptr` have in common.
#pragma once

#include <gpucontainers/detail/memory/address_arithmetic.hpp>
#include <gpucontainers/detail/memory/pointer_traits.hpp>

#ifndef __CUDACC_RTC__
#include <iterator>
#include <ostream>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// The raw type of a fancy pointer, ours or Thrust's, to memory that the device can use.
template <class Pointer>
using raw_device_pointer =
    std::enable_if_t<std::is_convertible_v<
                         typename std::enable_if_t<std::is_pointer_v<typename Pointer::raw_pointer>,
                                                   thrust::iterator_system<Pointer>>::type,
                         thrust::device_system_tag>,
                     typename Pointer::raw_pointer>;

/// A `T*` that Thrust dispatches to the device. No member throws or waits.
template <template <class> class Pointer, class T, class Reference>
class fancy_pointer : public address_arithmetic<Pointer<T>, T> {
  using base = address_arithmetic<Pointer<T>, T>;

  // Memory that needs a proxy must not turn into memory that the host follows directly.
  template <class Other>
  static constexpr bool keeps_access = std::is_class_v<typename Pointer<char>::reference> ||
                                       !std::is_class_v<typename Other::reference>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  /// What `->` gives, as adaptors expect.
  using pointer = T*;
  using reference = std::conditional_t<std::is_void_v<T>, void, Reference>;
  using iterator_category = device_category;
  using iterator_concept = std::random_access_iterator_tag;
  /// Tells Thrust that the elements are contiguous.
  using raw_pointer = T*;
  template <class U>
  using rebind = Pointer<U>;

  /// Null.
  fancy_pointer() = default;
  /// Null.
  GPUCONTAINERS_HOST_DEVICE constexpr fancy_pointer(std::nullptr_t) noexcept {}

  /// Wraps a raw address, which may be untyped.
  template <class U, require<std::is_convertible_v<U*, T*> || std::is_void_v<U>> = 0>
  GPUCONTAINERS_HOST_DEVICE constexpr explicit fancy_pointer(U* address) noexcept
      : base(static_cast<T*>(address)) {}

  /// From our pointers and Thrust's, wherever the raw ones convert.
  template <class Other, require<std::is_convertible_v<raw_device_pointer<Other>, T*>> = 0,
            require<keeps_access<Other>> = 0>
  GPUCONTAINERS_HOST_DEVICE constexpr fancy_pointer(const Other& other) noexcept
      : base(other.get()) {}

  /// Gives an untyped pointer a type, as `static_cast` does.
  template <class U, require<std::is_void_v<U> && !std::is_void_v<T>> = 0>
  GPUCONTAINERS_HOST_DEVICE constexpr explicit fancy_pointer(const Pointer<U>& other) noexcept
      : fancy_pointer(other.get()) {}

  /// To Thrust's pointer.
  template <class U, require<std::is_convertible_v<T*, U*>> = 0>
  GPUCONTAINERS_HOST_DEVICE operator thrust::device_ptr<U>() const noexcept {
    return thrust::device_ptr<U>(get());
  }

  /// The raw address.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE constexpr T* get() const noexcept {
    return this->address_;
  }
  /// Whether it is not null.
  GPUCONTAINERS_HOST_DEVICE constexpr explicit operator bool() const noexcept {
    return get() != nullptr;
  }
  /// The element.
  GPUCONTAINERS_HOST_DEVICE reference operator*() const noexcept { return (*this)[0]; }
  /// The element `index` places on.
  GPUCONTAINERS_HOST_DEVICE reference operator[](std::ptrdiff_t index) const noexcept {
    if constexpr (std::is_reference_v<reference>) {
      return get()[index];
    } else {
      return reference(Pointer<T>(get() + index));
    }
  }

  /// A pointer to `element`, which must be in this kind of memory.
  template <class U, require<std::is_convertible_v<U*, T*>> = 0>
  GPUCONTAINERS_HOST_DEVICE static Pointer<T> pointer_to(U& element) noexcept {
    return Pointer<T>(__builtin_addressof(element));
  }

  // Exact matches, since beside Thrust's pointer either side could convert to the other's type.
#define GPUCONTAINERS_DETAIL_MIXED(op)                                                    \
  template <class U>                                                                      \
  GPUCONTAINERS_HOST_DEVICE friend auto operator op(                                      \
      const Pointer<T>& a,                                                                \
      const thrust::device_ptr<U>& b) noexcept->decltype(std::declval<T*>() op b.get()) { \
    return a.get() op b.get();                                                            \
  }                                                                                       \
  template <class U>                                                                      \
  GPUCONTAINERS_HOST_DEVICE friend auto operator op(                                      \
      const thrust::device_ptr<U>& a,                                                     \
      const Pointer<T>& b) noexcept->decltype(a.get() op std::declval<T*>()) {            \
    return a.get() op b.get();                                                            \
  }
  GPUCONTAINERS_DETAIL_MIXED(==)
  GPUCONTAINERS_DETAIL_MIXED(!=)
  GPUCONTAINERS_DETAIL_MIXED(<)
  GPUCONTAINERS_DETAIL_MIXED(>)
  GPUCONTAINERS_DETAIL_MIXED(<=)
  GPUCONTAINERS_DETAIL_MIXED(>=)
  GPUCONTAINERS_DETAIL_MIXED(-)
#undef GPUCONTAINERS_DETAIL_MIXED

#ifndef __CUDACC_RTC__
  /// Prints the address. Throws what `out` throws.
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const fancy_pointer& address) {
    return out << static_cast<const void*>(address.get());
  }
#endif
};

template <class Pointer>
using own_address_of = decltype(gpucontainers_address_held_by(std::declval<const Pointer&>()));

/// The raw address behind any allocator's pointer, or one of our iterators.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Pointer>
GPUCONTAINERS_HOST_DEVICE auto* raw_address(const Pointer& address) noexcept {
  if constexpr (std::is_pointer_v<Pointer>) {
    return address;
  } else if constexpr (is_detected<own_address_of, Pointer>) {
    return gpucontainers_address_held_by(address);
  } else {
    return detail::raw_address(address.operator->());
  }
}

GPUCONTAINERS_DETAIL_END
