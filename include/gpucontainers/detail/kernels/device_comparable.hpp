// Telling the containers that an element's comparisons run on the device.
#pragma once

#include <gpucontainers/detail/kernels/number_traits.hpp>

#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Whether, under nvcc, `==`, `<` and `erase` compare a trivially copyable `T` on the device. They
/// do for scalars and for CCCL's tuples, pairs and complex numbers of arithmetic types. Other
/// classes go through the host, since their operators may be host-only, unless this is specialised.
///
///     template <>
///     struct gpucontainers::is_device_comparable<point> : std::true_type {};
template <class T>
struct is_device_comparable
    : std::bool_constant<std::is_scalar_v<T> || detail::is_made_of_numbers<T>> {};

GPUCONTAINERS_NAMESPACE_END
