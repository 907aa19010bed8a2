// Keeping a stream from being taken for a value, as it would be for a `bool`.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>

#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// A template argument of deleted members: every compiler's error spells out its name.
struct a_stream_is_not_a_value_so_pass_it_as_the_first_argument {};

template <class S>
inline constexpr bool is_stream = std::is_convertible_v<const remove_cvref_t<S>&, stream_ref>;

/// Elements may be streams or be made from them, and so may an allocator.
template <class S, class... Wanted>
constexpr bool is_misplaced_stream() {
  if constexpr (is_stream<S>) {
    return ((std::is_arithmetic_v<Wanted> || !std::is_convertible_v<S, Wanted>)&&...);
  } else {
    return false;
  }
}

/// `Args` has a stream where a `T`, an `A` or a size belongs.
template <class T, class A, class... Args>
using if_misplaced_stream =
    std::enable_if_t<(is_misplaced_stream<Args, T, A>() || ...),
                     a_stream_is_not_a_value_so_pass_it_as_the_first_argument>;

/// A `bool` that no stream converts to. In braces, a list constructor wins whenever it is viable,
/// so a list of real ones would turn `vector<bool> v{stream}` into one `true`.
class listed_bool {
 public:
  template <class Value, require<std::is_convertible_v<Value, bool> && !is_stream<Value>> = 0>
  constexpr listed_bool(const Value& value) : value_(static_cast<bool>(value)) {}

  constexpr operator bool() const noexcept { return value_; }

 private:
  bool value_;
};

/// The element type of a list constructor.
template <class T>
using listed = std::conditional_t<std::is_same_v<T, bool>, listed_bool, T>;

/// For the constructor that takes a real `std::initializer_list<bool>`.
template <class T, class U>
using if_bools = require<std::is_same_v<T, bool> && std::is_same_v<U, bool>>;

GPUCONTAINERS_DETAIL_END

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.

/// Deletes the calls of `member` that have a stream behind their first argument.
#define GPUCONTAINERS_DETAIL_NO_LATE_STREAM(member, T, A)                              \
  template <class First, class... Rest,                                                \
            class Error = ::gpucontainers::detail::if_misplaced_stream<T, A, Rest...>> \
  member(First&&, Rest&&...) = delete

/// Deletes the calls of `member` that have a stream as their one argument.
#define GPUCONTAINERS_DETAIL_NO_STREAM(member, T)                                               \
  template <class Only, class Error = ::gpucontainers::detail::if_misplaced_stream<T, T, Only>> \
  member(Only&&) = delete

// NOLINTEND(bugprone-macro-parentheses)
