// Which element types can be handled as plain bytes.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <cuda/std/tuple>
#include <cuda/std/utility>

#ifndef __CUDACC_RTC__
#include <tuple>
#endif

GPUCONTAINERS_DETAIL_BEGIN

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

/// Whether a kernel may make copies of a `T` and abandon them. It may have copy operations of its
/// own, as a small matrix type often has.
template <class T>
inline constexpr bool is_simple_value = is_bytewise<T> || (std::is_trivially_destructible_v<T> &&
                                                           std::is_copy_constructible_v<T>);

template <class T>
inline constexpr bool is_cuda_tuple = false;
template <class... Members>
inline constexpr bool is_cuda_tuple<cuda::std::tuple<Members...>> = true;

template <class T, class Argument>
GPUCONTAINERS_HOST_DEVICE decltype(auto) argument_for(Argument&& argument);

/// A tuple of values from the tuple of references that a zip gives.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class... Members, class... Given, require<sizeof...(Members) == sizeof...(Given)> = 0>
GPUCONTAINERS_HOST_DEVICE cuda::std::tuple<Members...> from_members(
    const cuda::std::tuple<Members...>* /*type*/, const cuda::std::tuple<Given...>& given) {
  return cuda::std::apply(
      [](auto&... each) {
        return cuda::std::tuple<Members...>(detail::argument_for<Members>(each)...);
      },
      given);
}

/// Thrust's zip gives a class derived from a tuple.
template <class T, class Given>
using zipped_value = std::enable_if_t<
    std::is_same_v<decltype(detail::from_members(std::declval<T*>(), std::declval<Given&>())), T> &&
    !is_cuda_tuple<Given>>;

/// Passes a constructor's argument on. A number is cast, since the caller asked for the conversion
/// and should get no warning about it from inside the library. A zip's element is converted member
/// by member, since a tuple's constructor would try the whole of it as the first member.
template <class T, class Argument>
GPUCONTAINERS_HOST_DEVICE decltype(auto) argument_for(Argument&& argument) {
  using given = remove_cvref_t<Argument>;
  if constexpr (std::is_arithmetic_v<T> && std::is_arithmetic_v<given>) {
    return static_cast<T>(argument);
  } else if constexpr (is_detected<zipped_value, T, given>) {
    return detail::from_members(static_cast<T*>(nullptr), argument);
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

GPUCONTAINERS_DETAIL_END
