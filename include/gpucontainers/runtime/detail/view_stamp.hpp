// How checked mode knows a view or an iterator that still carries its elements' old stream.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/runtime/error.hpp>

#include <atomic>
#include <stdexcept>
#endif

namespace gpucontainers::detail {

#ifdef GPUCONTAINERS_CHECKED

/// A number that a block shares with its views for as long as it stays on one stream. Only the
/// latest of those that were withdrawn are remembered. Memory that no container owns has zero.
class GPUCONTAINERS_DETAIL_SHARED view_stamp {
#ifndef __CUDACC_RTC__
 public:
  static view_stamp issue() noexcept {
    static std::atomic<std::uint64_t> issued{0};
    view_stamp fresh;
    fresh.number_ = ++issued;
    return fresh;
  }

  void withdraw_stamp() const noexcept { slot() = number_; }

  void check_stamp() const {
    if (number_ == 0 || slot() != number_) return;
    throw_error<std::logic_error>(
        "this view, iterator or reference was taken before its elements moved to another stream; "
        "take it again");
  }

 private:
  [[nodiscard]] std::atomic<std::uint64_t>& slot() const noexcept {
    constexpr std::uint64_t remembered = 65536;
    static std::atomic<std::uint64_t> withdrawn[remembered];
    return withdrawn[number_ % remembered];
  }
#endif

  std::uint64_t number_ = 0;
};

#else

struct view_stamp {
#ifndef __CUDACC_RTC__
  static view_stamp issue() noexcept { return {}; }
  void withdraw_stamp() const noexcept {}
  void check_stamp() const noexcept {}
#endif
};

#endif

}  // namespace gpucontainers::detail
