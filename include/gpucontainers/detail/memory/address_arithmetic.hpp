// The arithmetic and comparisons shared by fancy pointers and contiguous iterators.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// Makes `Derived` step and compare like the `T*` it holds. Nothing here throws or waits.
template <class Derived, class T>
class address_arithmetic {
 public:
  using difference_type = std::ptrdiff_t;

  GPUCONTAINERS_HOST_DEVICE constexpr Derived& operator+=(difference_type steps) noexcept {
    address_ += steps;
    return static_cast<Derived&>(*this);
  }
  GPUCONTAINERS_HOST_DEVICE constexpr Derived& operator-=(difference_type steps) noexcept {
    return *this += -steps;
  }
  GPUCONTAINERS_HOST_DEVICE constexpr Derived& operator++() noexcept { return *this += 1; }
  GPUCONTAINERS_HOST_DEVICE constexpr Derived& operator--() noexcept { return *this -= 1; }
  GPUCONTAINERS_HOST_DEVICE constexpr Derived operator++(int) noexcept { return ++*this - 1; }
  GPUCONTAINERS_HOST_DEVICE constexpr Derived operator--(int) noexcept { return --*this + 1; }

  // Friends that are not templates, so that either side may convert: to const, from nullptr or
  // from Thrust's pointer.
  GPUCONTAINERS_HOST_DEVICE friend constexpr Derived operator+(Derived at,
                                                               difference_type steps) noexcept {
    return at += steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend constexpr Derived operator+(difference_type steps,
                                                               Derived at) noexcept {
    return at += steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend constexpr Derived operator-(Derived at,
                                                               difference_type steps) noexcept {
    return at -= steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend constexpr difference_type operator-(const Derived& a,
                                                                       const Derived& b) noexcept {
    return a.address_ - b.address_;
  }

#define GPUCONTAINERS_DETAIL_COMPARE(op)                                                   \
  GPUCONTAINERS_HOST_DEVICE friend constexpr bool operator op(const Derived& a,            \
                                                              const Derived& b) noexcept { \
    return a.address_ op b.address_;                                                       \
  }
  GPUCONTAINERS_DETAIL_COMPARE(==)
  GPUCONTAINERS_DETAIL_COMPARE(!=)
  GPUCONTAINERS_DETAIL_COMPARE(<)
  GPUCONTAINERS_DETAIL_COMPARE(>)
  GPUCONTAINERS_DETAIL_COMPARE(<=)
  GPUCONTAINERS_DETAIL_COMPARE(>=)
#undef GPUCONTAINERS_DETAIL_COMPARE

  /// The raw address, which is what Thrust unwraps to. The host must not follow a device address.
  GPUCONTAINERS_HOST_DEVICE constexpr T* operator->() const noexcept { return address_; }

  GPUCONTAINERS_HOST_DEVICE friend constexpr T* gpucontainers_address_held_by(
      const address_arithmetic& self) noexcept {
    return self.address_;
  }

 protected:
  address_arithmetic() = default;
  GPUCONTAINERS_HOST_DEVICE constexpr explicit address_arithmetic(T* address) noexcept
      : address_(address) {}

  T* address_ = nullptr;
};

GPUCONTAINERS_DETAIL_END
