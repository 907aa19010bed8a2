// libcu++'s properties of memory resources, where this CCCL has them.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

// Before CCCL 3.1 the property tags exist only behind this macro.
#if GPUCONTAINERS_CUDA_BACKEND && \
    (THRUST_VERSION >= 300100 || defined(LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE))
#include <cuda/memory_resource>
#define GPUCONTAINERS_DETAIL_HAS_PROPERTIES 1
#else
#define GPUCONTAINERS_DETAIL_HAS_PROPERTIES 0
#endif

GPUCONTAINERS_DETAIL_BEGIN

#if GPUCONTAINERS_DETAIL_HAS_PROPERTIES
using cuda::mr::device_accessible;
using cuda::mr::host_accessible;
#else
struct device_accessible {};
struct host_accessible {};
#endif

/// Lets `cuda::make_buffer` deduce the properties of a derived resource.
template <class... Properties>
struct with_default_queries {
#if GPUCONTAINERS_DETAIL_HAS_PROPERTIES && THRUST_VERSION >= 300200
  using default_queries = cuda::mr::properties_list<Properties...>;
#endif
};

GPUCONTAINERS_DETAIL_END
