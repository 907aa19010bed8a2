// How checked mode knows a view or an iterator that still carries its elements' old stream.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime/error.hpp>
#include <gpucontainers/detail/runtime/state.hpp>

#include <atomic>
#include <stdexcept>
#endif

GPUCONTAINERS_DETAIL_BEGIN

#ifdef GPUCONTAINERS_CHECKED

/// A number that a block shares with its views for as long as it stays on one stream. Only the
/// latest of those that were withdrawn are remembered. Memory that no container owns has zero.
class view_stamp {
#ifndef __CUDACC_RTC__
 public:
  static view_stamp issue() noexcept {
    view_stamp fresh;
    fresh.number_ = ++this_process().issued_stamps;
    return fresh;
  }

  void withdraw_stamp() const noexcept {
    quietly(
        [this] { this_process().withdrawn_stamps.get(new_table)[number_ % remembered] = number_; });
  }

  void check_stamp() const {
    const auto* const withdrawn = this_process().withdrawn_stamps.find();
    if (number_ == 0 || withdrawn == nullptr || withdrawn[number_ % remembered] != number_) return;
    throw_error<std::logic_error>(
        "this view, iterator or reference was taken before its elements moved to another stream; "
        "take it again");
  }

 private:
  static constexpr std::uint64_t remembered = 65536;

  static std::atomic<std::uint64_t>* new_table() {
    return new std::atomic<std::uint64_t>[remembered] {};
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

GPUCONTAINERS_DETAIL_END
