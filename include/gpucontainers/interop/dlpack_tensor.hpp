// DLPack's names for our element types and memory spaces, and ownership of a tensor.
#pragma once

#include <gpucontainers/detail/core/key_order.hpp>
#include <gpucontainers/detail/grid/grid_view.hpp>

#include <dlpack/dlpack.h>
#include <thrust/complex.h>

#include <complex>
#include <cstdint>
#include <cuda/std/complex>
#include <memory>
#include <type_traits>

// DLPack before 1.0 has only `DLManagedTensor`, which must then be named.
struct DLManagedTensorVersioned;

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class Managed>
inline constexpr bool is_versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;

// Numbers that older headers have no names for.
inline constexpr std::uint8_t dlpack_bool = 6;
inline constexpr std::uint32_t dlpack_major_version = 1;
inline constexpr std::uint64_t dlpack_read_only = 1;

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = std::is_floating_point_v<T>;
template <class T>
inline constexpr bool is_complex<cuda::std::complex<T>> = std::is_floating_point_v<T>;
template <class T>
inline constexpr bool is_complex<thrust::complex<T>> = std::is_floating_point_v<T>;

template <class T>
constexpr std::uint8_t dlpack_code() {
  if constexpr (std::is_same_v<T, bool>) {
    return dlpack_bool;
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? kDLInt : kDLUInt;
  } else if constexpr (is_complex<T>) {
    return kDLComplex;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return kDLBfloat;
  } else {
    static_assert(
        is_float_key<T>,
        "gpucontainers: DLPack has no name for this element type; specialise dlpack_type");
    return kDLFloat;
  }
}

constexpr DLDeviceType dlpack_device_type(memory_space space) noexcept {
  if (backend::device_is_host || space == memory_space::pageable) return kDLCPU;
  if (space == memory_space::device) return kDLCUDA;
  return space == memory_space::pinned ? kDLCUDAHost : kDLCUDAManaged;
}

/// A span as a view of rank one, and any other view as it is.
template <class T, memory_space Space>
grid_view<T, 1, Space, true> as_grid(const basic_span<T, Space>& span) noexcept {
  return {span.begin(), {{1, 1, span.size()}, {0, 0, sizeof(T)}}};
}
template <class T, int Rank, memory_space Space, bool DenseRows>
grid_view<T, Rank, Space, DenseRows> as_grid(
    const grid_view<T, Rank, Space, DenseRows>& view) noexcept {
  return view;
}

struct dlpack_deleter {
  template <class Managed>
  void operator()(Managed* tensor) const noexcept {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

}  // namespace detail

/// DLPack's description of `T`. Specialise it for a type of your own, such as `float2`.
template <class T>
inline constexpr DLDataType dlpack_type{detail::dlpack_code<T>(), 8 * sizeof(T), 1};

/// Owns a `DLManagedTensorVersioned` or a `DLManagedTensor`, and calls its deleter.
template <class Managed = DLManagedTensorVersioned>
using unique_dlpack = std::unique_ptr<Managed, detail::dlpack_deleter>;

GPUCONTAINERS_NAMESPACE_END
