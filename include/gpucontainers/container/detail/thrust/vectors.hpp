// The names of Thrust's vectors and their tags.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#if GPUCONTAINERS_DETAIL_HAS_KERNELS

// Programs that move over from Thrust rely on the algorithms that these happen to bring along.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#else

// No such program is built by a host compiler, which is spared the time.
THRUST_NAMESPACE_BEGIN
#if THRUST_VERSION >= 300100
struct default_init_t;
struct no_init_t;
#endif
namespace detail {
template <class T, class Alloc>
class vector_base;
}  // namespace detail
THRUST_NAMESPACE_END

#endif
