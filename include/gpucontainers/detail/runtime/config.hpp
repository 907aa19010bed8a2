// The back end in use and what the current compiler can do.
#pragma once

#include <gpucontainers/detail/runtime/cccl_version.hpp>
#include <gpucontainers/detail/runtime/namespace.hpp>
#include <gpucontainers/version.hpp>

// The views are compiled by NVRTC too, so they take these headers from here.
#ifdef __CUDACC_RTC__
#include <gpucontainers/detail/runtime/nvrtc.hpp>
#else
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#endif

/// 1 on the CUDA back end, 0 on the host back end. Follows `THRUST_DEVICE_SYSTEM`.
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#define GPUCONTAINERS_CUDA_BACKEND 1
#else
#define GPUCONTAINERS_CUDA_BACKEND 0
#endif

/// `__host__ __device__` under nvcc, nothing under a host compiler.
#ifdef __CUDACC__
#define GPUCONTAINERS_HOST_DEVICE __host__ __device__
#define GPUCONTAINERS_DETAIL_ANY_CALLEE _Pragma("nv_exec_check_disable")
#else
#define GPUCONTAINERS_HOST_DEVICE
#define GPUCONTAINERS_DETAIL_ANY_CALLEE
#endif

#ifdef __CUDA_ARCH__
#define GPUCONTAINERS_DETAIL_UNROLL _Pragma("unroll")
#else
#define GPUCONTAINERS_DETAIL_UNROLL
#endif

// CUDA 12 builds for sm_52 unless told otherwise.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GPUCONTAINERS_DETAIL_GRID_CONSTANT
#else
#define GPUCONTAINERS_DETAIL_GRID_CONSTANT __grid_constant__
#endif

// KERNEL_CODE marks what a kernel runs: device code under nvcc, a plain loop body on the host back
// end. BUILD names the inline namespace of everything that differs with and without kernels, or
// that launches one. It has the architectures and CCCL's version in it, or else the linker could
// give one file the kernels that another was built with.
#if !GPUCONTAINERS_CUDA_BACKEND
#define GPUCONTAINERS_DETAIL_KERNEL_CODE
#define GPUCONTAINERS_DETAIL_HAS_KERNELS 1
#define GPUCONTAINERS_DETAIL_BUILD with_loops
#elif defined(__CUDACC__)
#define GPUCONTAINERS_DETAIL_KERNEL_CODE __device__
#define GPUCONTAINERS_DETAIL_HAS_KERNELS 1
#ifdef __CUDACC_RTC__
#define GPUCONTAINERS_DETAIL_BUILD with_kernels
#else
#define GPUCONTAINERS_DETAIL_BUILD \
  _CCCL_PP_SPLICE_WITH(_, kernels, GPUCONTAINERS_DETAIL_CCCL_VERSION, sm, __CUDA_ARCH_LIST__)
#endif
#else
#define GPUCONTAINERS_DETAIL_KERNEL_CODE
#define GPUCONTAINERS_DETAIL_HAS_KERNELS 0
#define GPUCONTAINERS_DETAIL_BUILD without_kernels
#endif

// OUTLINED and COLD: every caller would otherwise get its own copy of a function's checks and error
// paths, which doubles the time that a file takes to compile and gains nothing beside a CUDA call.
#ifdef _MSC_VER
#define GPUCONTAINERS_DETAIL_OUTLINED __declspec(noinline)
#define GPUCONTAINERS_DETAIL_COLD __declspec(noinline)
#define GPUCONTAINERS_DETAIL_MAY_ALIAS
#define GPUCONTAINERS_DETAIL_COLD_PURE
#else
#define GPUCONTAINERS_DETAIL_OUTLINED __attribute__((noinline))
#define GPUCONTAINERS_DETAIL_COLD __attribute__((noinline, cold))
#define GPUCONTAINERS_DETAIL_MAY_ALIAS [[gnu::may_alias]]
#define GPUCONTAINERS_DETAIL_COLD_PURE __attribute__((pure, cold))
#endif

// BODY starts the definition, in an .ipp file, of what a header declares: see detail/runtime.hpp.
// COLD_BODY is for one that is rare, or slow in any case, and need not be optimised in each file.
#ifdef GPUCONTAINERS_COMPILED
#define GPUCONTAINERS_DETAIL_BODY
#define GPUCONTAINERS_DETAIL_COLD_BODY
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
// This nvcc marks the declaration inline too, and g++ then warns of a body that says noinline.
#define GPUCONTAINERS_DETAIL_BODY inline
#define GPUCONTAINERS_DETAIL_COLD_BODY inline
#else
#define GPUCONTAINERS_DETAIL_BODY GPUCONTAINERS_DETAIL_OUTLINED inline
#define GPUCONTAINERS_DETAIL_COLD_BODY GPUCONTAINERS_DETAIL_COLD inline
#endif

// SHARED: exception types must be one entity in all the shared objects of a process.
// UNSHARED: each may have its own copy of the CUDA runtime, and unloading one must not stop the
// others. Windows merges nothing between DLLs.
#if defined(_WIN32) || defined(__CUDACC_RTC__)
#define GPUCONTAINERS_DETAIL_SHARED
#define GPUCONTAINERS_DETAIL_UNSHARED
#define GPUCONTAINERS_DETAIL_TAKES_FORMAT
#else
#define GPUCONTAINERS_DETAIL_SHARED __attribute__((visibility("default")))
#define GPUCONTAINERS_DETAIL_UNSHARED __attribute__((visibility("hidden")))
#define GPUCONTAINERS_DETAIL_TAKES_FORMAT [[gnu::format(printf, 1, 2)]]
#endif

// As `require_per_compiler`, for a function that has no template parameters of its own.
#define GPUCONTAINERS_DETAIL_PER_COMPILER template <class = ::gpucontainers::detail::this_build>

GPUCONTAINERS_RUNTIME_BEGIN

/// Stands for a device that has not been looked up, or for whichever is current.
inline constexpr int unknown_device = -1;

GPUCONTAINERS_RUNTIME_END

GPUCONTAINERS_DETAIL_BEGIN

#ifdef GPUCONTAINERS_CHECKED
inline constexpr bool is_checked = true;
#else
inline constexpr bool is_checked = false;
#endif

/// What checked mode fills unwritten elements with: NaN in any floating-point type, else -1.
inline constexpr unsigned char poison_byte = 0xff;

inline namespace GPUCONTAINERS_DETAIL_BUILD {

inline constexpr bool has_kernels = GPUCONTAINERS_DETAIL_HAS_KERNELS != 0;

/// Whatever depends on `has_kernels` needs two symbols, so that the link order never picks between
/// the `.cpp` and the `.cu` version. A function gets them from this namespace, and a member from a
/// template argument of this type.
struct this_build {
  static constexpr bool has_kernels = GPUCONTAINERS_DETAIL_HAS_KERNELS != 0;
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD

/// A constraint that also puts `this_build` into a function template's symbol.
template <bool Condition>
using require_per_compiler = std::enable_if_t<Condition, const this_build*>;

GPUCONTAINERS_DETAIL_END
