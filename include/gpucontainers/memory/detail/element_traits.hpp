// Which element types can be handled as plain bytes.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#include <cuda/std/tuple>
#include <cuda/std/utility>

#ifndef __CUDACC_RTC__
#include <tuple>
#endif

namespace gpucontainers::detail {

template <class T>
struct bytewise : std::is_trivially_copyable<T> {};

// Pairs and tuples define assignment only for the sake of reference members.
template <class... Members>
using all_bytewise = std::conjunction<bytewise<std::remove_const_t<Members>>...>;

#ifndef __CUDACC_RTC__
template <class First, class Second>
struct bytewise<std::pair<First, Second>> : all_bytewise<First, Second> {};
template <class... Members>
struct bytewise<std::tuple<Members...>> : all_bytewise<Members...> {};
#endif
template <class First, class Second>
struct bytewise<cuda::std::pair<First, Second>> : all_bytewise<First, Second> {};
template <class... Members>
struct bytewise<cuda::std::tuple<Members...>> : all_bytewise<Members...> {};

/// Whether a `T` may be built on one side and copied to the other as bytes, with no kernel.
template <class T>
inline constexpr bool is_bytewise = bytewise<std::remove_cv_t<T>>::value;

/// Passes a constructor's argument on. A number is cast, since the caller asked for the conversion
/// and should get no warning about it from inside the library.
template <class T, class Argument>
GPUCONTAINERS_HOST_DEVICE decltype(auto) argument_for(Argument&& argument) noexcept {
  if constexpr (std::is_arithmetic_v<T> &&
                std::is_arithmetic_v<std::remove_reference_t<Argument>>) {
    return static_cast<T>(argument);
  } else {
    return static_cast<Argument&&>(argument);
  }
}

/// What to build a new `T` from so that `element` stays as it is. Where the bytes are all there is
/// to it a move does that too, and works for types that cannot be copied.
template <class T>
GPUCONTAINERS_HOST_DEVICE decltype(auto) readable(const T& element) noexcept {
  if constexpr (is_bytewise<T> && !std::is_copy_constructible_v<T>) {
    return static_cast<T&&>(const_cast<T&>(element));
  } else {
    return element;
  }
}

}  // namespace gpucontainers::detail
