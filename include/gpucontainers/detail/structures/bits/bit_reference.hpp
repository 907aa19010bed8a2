// The proxies that stand for one bit.
#pragma once

#include <gpucontainers/detail/core/element_proxy.hpp>
#include <gpucontainers/detail/kernels/counters.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

class bit_proxy;

}  // namespace detail

/// Stands for one bit in device memory. In a kernel each change is atomic. On the host a change
/// reads the word and writes it back, so every access waits for the stream and throws `cuda_error`.
///
///     bit_reference first = bits[0];
///     first = true;
class bit_reference {
 public:
  /// For `bit_view`. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE bit_reference(const device_reference<std::uint32_t>& word,
                                          std::uint32_t mask) noexcept
      : word_(word), mask_(mask) {}
  /// Refers to the same bit. Never throws or waits.
  bit_reference(const bit_reference&) = default;

  GPUCONTAINERS_HOST_DEVICE operator bool() const { return (std::uint32_t{word_} & mask_) != 0; }

  // Each returns the old bit.
  GPUCONTAINERS_HOST_DEVICE bool set() const { return apply(detail::bit_change::set); }
  GPUCONTAINERS_HOST_DEVICE bool reset() const { return apply(detail::bit_change::reset); }
  GPUCONTAINERS_HOST_DEVICE bool flip() const { return apply(detail::bit_change::flip); }

  // As with `device_reference`, these change the bit and not the proxy.
  // NOLINTBEGIN(bugprone-unhandled-self-assignment)
  GPUCONTAINERS_HOST_DEVICE const bit_reference& operator=(bool value) const {
    return value ? set() : reset(), *this;
  }
  GPUCONTAINERS_HOST_DEVICE const bit_reference& operator=(const bit_reference& other) const {
    return *this = static_cast<bool>(other);
  }
  // NOLINTEND(bugprone-unhandled-self-assignment)
  /// Takes the bit that a view's element had when it was taken.
  template <class Proxy, detail::require<std::is_same_v<Proxy, detail::bit_proxy>> = 0>
  GPUCONTAINERS_HOST_DEVICE const bit_reference& operator=(const Proxy& other) const {
    return *this = static_cast<bool>(other);
  }
  GPUCONTAINERS_HOST_DEVICE const bit_reference& operator|=(bool value) const {
    return value ? (*this = true) : *this;
  }
  GPUCONTAINERS_HOST_DEVICE const bit_reference& operator&=(bool value) const {
    return value ? *this : (*this = false);
  }
  GPUCONTAINERS_HOST_DEVICE const bit_reference& operator^=(bool value) const {
    if (value) flip();
    return *this;
  }

 private:
  GPUCONTAINERS_HOST_DEVICE bool apply(detail::bit_change change) const {
#if GPUCONTAINERS_CUDA_BACKEND && !defined(__CUDA_ARCH__)
    std::uint32_t word = word_;
    const std::uint32_t old = detail::change_bits(&word, change, mask_);
    if (word != old) word_ = word;
#else
    const std::uint32_t old = detail::change_bits((&word_).get(), change, mask_);
#endif
    return (old & mask_) != 0;
  }

  device_reference<std::uint32_t> word_;
  std::uint32_t mask_;
};

namespace detail {

/// What a view's `[]` gives: a `bit_reference` that in device code also holds the bit, as an
/// `element_proxy` holds its element. Its members wait and throw as those of the base do.
class bit_proxy : public bit_reference {
 public:
  GPUCONTAINERS_HOST_DEVICE bit_proxy(const bit_reference& target) : bit_reference(target) {
#ifdef __CUDA_ARCH__
    held_ = target;
    is_held_ = true;
#endif
  }
  bit_proxy(const bit_proxy&) = default;

  GPUCONTAINERS_HOST_DEVICE operator bool() const { return is_held_ ? held_ : bool(bit()); }

  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment,bugprone-macro-parentheses)
#define GPUCONTAINERS_DETAIL_WRITE(result, member, parameter, argument)                         \
  GPUCONTAINERS_HOST_DEVICE result member(parameter) const&& { return bit().member(argument); } \
  GPUCONTAINERS_HOST_DEVICE result member(parameter) const& {                                   \
    return refuse_named_write(), bit().member(argument);                                        \
  }
  GPUCONTAINERS_DETAIL_WRITE(bool, set, , )
  GPUCONTAINERS_DETAIL_WRITE(bool, reset, , )
  GPUCONTAINERS_DETAIL_WRITE(bool, flip, , )
  GPUCONTAINERS_DETAIL_WRITE(const bit_reference&, operator=, bool value, value)
  GPUCONTAINERS_DETAIL_WRITE(const bit_reference&, operator=, const bit_proxy& other, bool(other))
  GPUCONTAINERS_DETAIL_WRITE(const bit_reference&, operator=, const bit_reference& other, other)
  GPUCONTAINERS_DETAIL_WRITE(const bit_reference&, operator|=, bool value, value)
  GPUCONTAINERS_DETAIL_WRITE(const bit_reference&, operator&=, bool value, value)
  GPUCONTAINERS_DETAIL_WRITE(const bit_reference&, operator^=, bool value, value)
#undef GPUCONTAINERS_DETAIL_WRITE
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment,bugprone-macro-parentheses)

 private:
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const bit_reference& bit() const noexcept {
    return *this;
  }

  bool held_ = false;
  /// False for one that was made on the host and copied to a kernel.
  bool is_held_ = false;
};

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
