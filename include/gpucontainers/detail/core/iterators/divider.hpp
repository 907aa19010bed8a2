// Division by a number that is fixed at run time, as a multiplication and a shift.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// Exact for every dividend below 2^63. A GPU has no divide instruction, and its 64-bit routine
/// costs more than the memory access whose address it computes.
class divider {
 public:
  divider() = default;

  /// A divisor of zero acts as one, so that empty shapes need no special case.
  GPUCONTAINERS_HOST_DEVICE explicit divider(std::size_t divisor) noexcept
      : divisor_(divisor == 0 ? 1 : divisor) {
    while (shift_ < 63 && (std::uint64_t{1} << shift_) < divisor_) ++shift_;
    multiplier_ = quotient_of_ones(63 + shift_) + 1;
    short_multiplier_ = static_cast<std::uint32_t>(((multiplier_ - 1) >> 32U) + 1);
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t divisor() const noexcept { return divisor_; }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t quotient(std::size_t value) const noexcept {
#ifdef __CUDA_ARCH__
    return __umul64hi(2 * value, multiplier_) >> shift_;
#else
    return high_product(2 * value, multiplier_) >> shift_;
#endif
  }

  /// A third of the work, for a dividend and a divisor below 2^31.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::uint32_t short_quotient(
      std::uint32_t value) const noexcept {
#ifdef __CUDA_ARCH__
    return __umulhi(2 * value, short_multiplier_) >> shift_;
#else
    return static_cast<std::uint32_t>(std::uint64_t{value << 1U} * short_multiplier_ >> 32U) >>
           shift_;
#endif
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t remainder(std::size_t value) const noexcept {
    return value - quotient(value) * divisor_;
  }

 private:
  /// `(2^bits - 1) / divisor_` by long division, in the widest digits that fit beside a remainder.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::uint64_t quotient_of_ones(
      unsigned bits) const noexcept {
    const unsigned widest = shift_ == 0 ? 63 : 64 - shift_;
    std::uint64_t result = 0;
    for (std::uint64_t left = 0; bits != 0;) {
      const unsigned width = bits < widest ? bits : widest;
      left = ((left + 1) << width) - 1;
      result = (result << width) + left / divisor_;
      left %= divisor_;
      bits -= width;
    }
    return result;
  }

  /// The upper half of a 128-bit product, for which MSVC has no type.
  GPUCONTAINERS_HOST_DEVICE static std::uint64_t high_product(std::uint64_t a,
                                                              std::uint64_t b) noexcept {
    constexpr std::uint64_t low = 0xffffffff;
    const std::uint64_t middle = (a >> 32U) * (b & low) + ((a & low) * (b & low) >> 32U);
    const std::uint64_t other = (a & low) * (b >> 32U) + (middle & low);
    return (a >> 32U) * (b >> 32U) + (middle >> 32U) + (other >> 32U);
  }

  std::uint64_t divisor_ = 1;
  std::uint64_t multiplier_ = std::uint64_t{1} << 63U;
  std::uint32_t short_multiplier_ = std::uint32_t{1} << 31U;
  unsigned shift_ = 0;
};

GPUCONTAINERS_DETAIL_END
