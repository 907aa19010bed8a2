// Small language helpers that C++17 lacks.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cuda/cmath>
#include <cuda/std/type_traits>

GPUCONTAINERS_RUNTIME_BEGIN

template <bool Condition>
using require = std::enable_if_t<Condition, int>;

using ::cuda::std::remove_cvref_t;

template <class Void, template <class...> class Expression, class... Args>
struct detector : std::false_type {};

template <template <class...> class Expression, class... Args>
struct detector<std::void_t<Expression<Args...>>, Expression, Args...> : std::true_type {};

/// Whether `Expression<Args...>` is well formed.
template <template <class...> class Expression, class... Args>
inline constexpr bool is_detected = detector<void, Expression, Args...>::value;

/// Whether `From*` converts to `To*` by adding qualifiers only, which keeps the stride.
template <class From, class To>
inline constexpr bool adds_qualifiers = std::is_same_v<From, To> || std::is_same_v<const From, To>;

/// The most elements whose distance in bytes still fits a `std::ptrdiff_t`.
template <class T>
inline constexpr std::size_t max_elements = ~std::size_t{0} / 2 / sizeof(T);

/// `cuda::ceil_div`, with both numbers widened first.
GPUCONTAINERS_HOST_DEVICE constexpr std::size_t divide_up(std::size_t value,
                                                          std::size_t divisor) noexcept {
  return ::cuda::ceil_div(value, divisor);
}

GPUCONTAINERS_HOST_DEVICE constexpr std::size_t round_up(std::size_t value,
                                                         std::size_t multiple) noexcept {
  return divide_up(value, multiple) * multiple;
}

#ifndef __CUDACC_RTC__
/// That of the calling thread's `thread_state`.
unsigned& unfinished_steps() noexcept;

/// Runs clean-up that has nobody to report to, and whose waits no `no_wait_scope` may refuse.
/// Returns whether it ran to its end.
template <class Action>
bool quietly(Action&& action) noexcept {
  unsigned& steps = detail::unfinished_steps();
  ++steps;
  bool has_ended = true;
  try {
    std::forward<Action>(action)();
  } catch (...) {
    has_ended = false;
  }
  --steps;
  return has_ended;
}

/// Runs `undo` when it goes out of scope, unless it was dismissed.
template <class Undo>
class rollback {
 public:
  explicit rollback(Undo undo) noexcept : undo_(std::move(undo)) {}
  rollback(const rollback&) = delete;
  rollback& operator=(const rollback&) = delete;
  ~rollback() {
    if (armed_) detail::quietly(undo_);
  }

  void dismiss() noexcept { armed_ = false; }

 private:
  Undo undo_;
  bool armed_ = true;
};
#endif

GPUCONTAINERS_RUNTIME_END
