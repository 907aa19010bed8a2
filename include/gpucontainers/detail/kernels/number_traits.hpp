// The types whose operators are sure to run on the device.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cuda/std/__fwd/complex.h>

#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <type_traits>

THRUST_NAMESPACE_BEGIN
template <class T>
struct complex;
THRUST_NAMESPACE_END

GPUCONTAINERS_DETAIL_BEGIN

/// A number, or one of CCCL's tuples, pairs and complex numbers of such. Thrust's tuple and pair
/// are those of `cuda::std`.
template <class T>
inline constexpr bool is_made_of_numbers = std::is_arithmetic_v<T>;
template <class... Members>
inline constexpr bool is_made_of_numbers<cuda::std::tuple<Members...>> =
    (is_made_of_numbers<Members> && ...);
template <class First, class Second>
inline constexpr bool is_made_of_numbers<cuda::std::pair<First, Second>> =
    is_made_of_numbers<cuda::std::tuple<First, Second>>;
template <class T>
inline constexpr bool is_made_of_numbers<cuda::std::complex<T>> = is_made_of_numbers<T>;
template <class T>
inline constexpr bool is_made_of_numbers<thrust::complex<T>> = is_made_of_numbers<T>;

/// The same for types whose equal values cannot be told apart, as 0.0 and -0.0 can.
template <class T>
inline constexpr bool is_made_of_integers =
    std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>;
template <class... Members>
inline constexpr bool is_made_of_integers<cuda::std::tuple<Members...>> =
    (is_made_of_integers<Members> && ...);
template <class First, class Second>
inline constexpr bool is_made_of_integers<cuda::std::pair<First, Second>> =
    is_made_of_integers<cuda::std::tuple<First, Second>>;

GPUCONTAINERS_DETAIL_END
