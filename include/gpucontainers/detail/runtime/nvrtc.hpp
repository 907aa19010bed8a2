// What the views need of the standard library and of a back end, since NVRTC has neither.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/iterator>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

struct CUstream_st;

GPUCONTAINERS_DETAIL_BEGIN
namespace standard_names {

using cuda::std::add_lvalue_reference_t;
using cuda::std::add_pointer_t;
using cuda::std::conditional_t;
using cuda::std::conjunction;
using cuda::std::decay_t;
using cuda::std::declval;
using cuda::std::enable_if_t;
using cuda::std::false_type;
using cuda::std::index_sequence;
using cuda::std::index_sequence_for;
using cuda::std::int16_t;
using cuda::std::is_arithmetic_v;
using cuda::std::is_class_v;
using cuda::std::is_const_v;
using cuda::std::is_constructible_v;
using cuda::std::is_convertible_v;
using cuda::std::is_copy_assignable_v;
using cuda::std::is_copy_constructible_v;
using cuda::std::is_integral_v;
using cuda::std::is_lvalue_reference_v;
using cuda::std::is_pointer_v;
using cuda::std::is_reference_v;
using cuda::std::is_same_v;
using cuda::std::is_trivially_copy_constructible_v;
using cuda::std::is_trivially_copyable;
using cuda::std::is_trivially_destructible_v;
using cuda::std::is_union_v;
using cuda::std::is_void_v;
using cuda::std::is_volatile_v;
using cuda::std::iterator_traits;
using cuda::std::nullptr_t;
using cuda::std::pointer_traits;
using cuda::std::ptrdiff_t;
using cuda::std::random_access_iterator_tag;
using cuda::std::remove_const_t;
using cuda::std::remove_cv_t;
using cuda::std::remove_reference_t;
using cuda::std::size_t;
using cuda::std::true_type;
using cuda::std::uint32_t;
using cuda::std::uint64_t;
using cuda::std::uint8_t;
using cuda::std::void_t;

}  // namespace standard_names
GPUCONTAINERS_DETAIL_END

// A directive gives way to whatever a framework declares in `std` itself, where a declaration
// would clash with it.
namespace std {
using namespace gpucontainers::detail::standard_names;
}  // namespace std

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

using native_stream = CUstream_st*;

inline constexpr bool device_is_host = false;

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
