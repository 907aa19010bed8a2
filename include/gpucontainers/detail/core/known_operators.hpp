// Recognising CCCL's function objects. Before CCCL 3 Thrust has types of its own for them.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <thrust/functional.h>

#include <cuda/functional>
#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// Whether `Op` is one of `Names`, for `T` or transparent.
template <class Op, class T, template <class> class... Names>
inline constexpr bool is_operator =
    ((std::is_same_v<Op, Names<T>> || std::is_same_v<Op, Names<void>>) || ...);

/// libcu++'s own definitions of the standard's function objects have this member.
template <class Op>
using libcudacxx_result_of = typename Op::__result_type;

/// The same, unless the program has specialised `Op`, which may then mean anything.
template <class Op, class T, template <class> class... Names>
inline constexpr bool is_standard_operator = is_operator<Op, void, Names...> ||
                                             (is_operator<Op, T, Names...> &&
                                              is_detected<libcudacxx_result_of, Op>);

#if THRUST_VERSION < 300000
#define GPUCONTAINERS_DETAIL_OPERATOR(space, name) space::name, thrust::name
#else
#define GPUCONTAINERS_DETAIL_OPERATOR(space, name) space::name
#endif

template <class Op, class T>
inline constexpr bool is_less =
    is_standard_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, less)>;
template <class Op, class T>
inline constexpr bool is_greater =
    is_standard_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, greater)>;
template <class Op, class T>
inline constexpr bool is_equality =
    is_standard_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, equal_to)>;
template <class Op, class T>
inline constexpr bool is_plus =
    is_standard_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, plus)>;
template <class Op, class T>
inline constexpr bool is_arithmetic_operator =
    is_plus<Op, T> ||
    is_standard_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda::std, multiplies)> ||
    is_operator<Op, T, GPUCONTAINERS_DETAIL_OPERATOR(cuda, minimum),
                GPUCONTAINERS_DETAIL_OPERATOR(cuda, maximum)>;

#undef GPUCONTAINERS_DETAIL_OPERATOR

GPUCONTAINERS_DETAIL_END
