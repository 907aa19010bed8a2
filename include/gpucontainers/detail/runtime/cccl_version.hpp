// CCCL's configuration, the oldest version that will do, and the names of its namespaces.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

// nvcc hands a .cpp file to the host compiler with __NVCC__ defined, which CCCL would take for a
// CUDA compiler. It decides that once, here: so every header includes ours ahead of CCCL's.
#if defined(__NVCC__) && !defined(__CUDACC__)
#pragma push_macro("__NVCC__")
#undef __NVCC__
#include <thrust/detail/config.h>
#pragma pop_macro("__NVCC__")
#else
#include <thrust/detail/config.h>
#endif

#if THRUST_VERSION < 200800
#error "gpucontainers needs CCCL 2.8 or later"
#endif

/// Goes into the names of our kernels, as it does into those of Thrust's.
#define GPUCONTAINERS_DETAIL_CCCL_VERSION THRUST_VERSION

// A program may wrap Thrust and CUB in a namespace of its own. And after `using namespace thrust`,
// `cuda` could mean `thrust::cuda`. With these aliases our code means the right ones.
THRUST_NAMESPACE_BEGIN
THRUST_NAMESPACE_END
namespace cuda {}

#if defined(THRUST_CUB_WRAPPED_NAMESPACE)
#define GPUCONTAINERS_DETAIL_CUB_WRAPPER THRUST_CUB_WRAPPED_NAMESPACE
#elif defined(CUB_WRAPPED_NAMESPACE)
#define GPUCONTAINERS_DETAIL_CUB_WRAPPER CUB_WRAPPED_NAMESPACE
#endif

#ifdef GPUCONTAINERS_DETAIL_CUB_WRAPPER
namespace GPUCONTAINERS_DETAIL_CUB_WRAPPER::cub {}
#endif

/// @cond
GPUCONTAINERS_NAMESPACE_BEGIN
namespace cuda = ::cuda;
namespace thrust = THRUST_NS_QUALIFIER;
#ifdef GPUCONTAINERS_DETAIL_CUB_WRAPPER
namespace cub = ::GPUCONTAINERS_DETAIL_CUB_WRAPPER::cub;
#endif
GPUCONTAINERS_NAMESPACE_END
/// @endcond
