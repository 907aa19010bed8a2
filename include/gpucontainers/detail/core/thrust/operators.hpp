// Recognising CCCL's function objects. Before CCCL 3 Thrust has types of its own for them.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <thrust/functional.h>

#include <cuda/functional>
#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// Whether `Op` is one of `Names`, for `T` or transparent.
template <class Op, class T, template <class> class... Names>
inline constexpr bool is_operator =
    ((std::is_same_v<Op, Names<T>> || std::is_same_v<Op, Names<void>>) || ...);

#if THRUST_VERSION < 300000
#define GPUCONTAINERS_DETAIL_OPERATOR(space, name) space::name, thrust::name
#else
#define GPUCONTAINERS_DETAIL_OPERATOR(space, name) space::name
#endif

template <class Op, class T>
inline constexpr bool is_less = is_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, less)>;
template <class Op, class T>
inline constexpr bool is_greater =
    is_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, greater)>;
template <class Op, class T>
inline constexpr bool is_equality =
    is_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, equal_to)>;
template <class Op, class T>
inline constexpr bool is_plus = is_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, plus)>;
template <class Op, class T>
inline constexpr bool is_arithmetic_operator =
    is_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, plus),
                GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, multiplies),
                GPUCONTAINERS_DETAIL_OPERATOR(cuda, minimum),
                GPUCONTAINERS_DETAIL_OPERATOR(cuda, maximum)>;

#undef GPUCONTAINERS_DETAIL_OPERATOR

GPUCONTAINERS_DETAIL_END
