// A pointer to rows that are a fixed number of bytes apart.
#pragma once

#include <gpucontainers/memory/device_ptr.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class T>
GPUCONTAINERS_HOST_DEVICE T* add_bytes(T* address, std::size_t bytes) noexcept {
  using byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<byte*>(address) + bytes);
}

}  // namespace detail

/// A device address with its pitch. Like `device_ptr` it carries no stream. No member throws or
/// waits; its reference does.
///
///     pitched_ptr<float> rows(address, pitch);
///     float corner = rows(1, 1);
template <class T>
class pitched_ptr {
 public:
  using element_type = T;

  /// Null.
  pitched_ptr() = default;
  /// Wraps a raw address whose rows are `pitch` bytes apart.
  GPUCONTAINERS_HOST_DEVICE explicit pitched_ptr(T* first, std::size_t pitch) noexcept
      : first_(first), pitch_(pitch) {}
  /// Adds const.
  template <class U, detail::require<detail::adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE pitched_ptr(const pitched_ptr<U>& other) noexcept
      : pitched_ptr(other.get(), other.pitch()) {}

  /// The raw address of the first row.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* get() const noexcept { return first_; }
  /// In bytes.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t pitch() const noexcept { return pitch_; }
  GPUCONTAINERS_HOST_DEVICE explicit operator bool() const noexcept { return first_ != nullptr; }

  /// The start of a row.
  GPUCONTAINERS_HOST_DEVICE device_ptr<T> operator[](std::size_t row) const noexcept {
    return device_ptr<T>(detail::add_bytes(first_, row * pitch_));
  }
  GPUCONTAINERS_HOST_DEVICE device_reference<T> operator()(std::size_t row,
                                                           std::size_t col) const noexcept {
    return (*this)[row][static_cast<std::ptrdiff_t>(col)];
  }

  GPUCONTAINERS_HOST_DEVICE friend bool operator==(pitched_ptr a, pitched_ptr b) noexcept {
    return a.first_ == b.first_ && a.pitch_ == b.pitch_;
  }
  GPUCONTAINERS_HOST_DEVICE friend bool operator!=(pitched_ptr a, pitched_ptr b) noexcept {
    return !(a == b);
  }

 private:
  T* first_ = nullptr;
  std::size_t pitch_ = 0;
};

GPUCONTAINERS_NAMESPACE_END
