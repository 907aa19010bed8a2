// Division by a number that is fixed at run time, as a multiplication and a shift.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#include <cstddef>
#include <cstdint>

namespace gpucontainers::detail {

/// Exact for every dividend below 2^63. A GPU has no divide instruction, and its 64-bit routine
/// costs more than the memory access whose address it computes.
class divider {
  __extension__ using wide = unsigned __int128;

 public:
  divider() = default;

  /// A divisor of zero acts as one, so that empty shapes need no special case.
  GPUCONTAINERS_HOST_DEVICE explicit divider(std::size_t divisor) noexcept
      : divisor_(divisor == 0 ? 1 : divisor) {
    while (shift_ < 63 && (std::uint64_t{1} << shift_) < divisor_) ++shift_;
    multiplier_ = static_cast<std::uint64_t>(((wide{1} << (63U + shift_)) - 1) / divisor_ + 1);
    short_multiplier_ = static_cast<std::uint32_t>(((multiplier_ - 1) >> 32U) + 1);
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t divisor() const noexcept { return divisor_; }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t quotient(std::size_t value) const noexcept {
#ifdef __CUDA_ARCH__
    return __umul64hi(2 * value, multiplier_) >> shift_;
#else
    return static_cast<std::uint64_t>(wide{value << 1U} * multiplier_ >> 64U) >> shift_;
#endif
  }

  /// A third of the work, for a dividend and a divisor below 2^31.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::uint32_t short_quotient(
      std::uint32_t value) const noexcept {
    return static_cast<std::uint32_t>(std::uint64_t{value << 1U} * short_multiplier_ >> 32U) >>
           shift_;
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t remainder(std::size_t value) const noexcept {
    return value - quotient(value) * divisor_;
  }

 private:
  std::uint64_t divisor_ = 1;
  std::uint64_t multiplier_ = std::uint64_t{1} << 63U;
  std::uint32_t short_multiplier_ = std::uint32_t{1} << 31U;
  unsigned shift_ = 0;
};

}  // namespace gpucontainers::detail
