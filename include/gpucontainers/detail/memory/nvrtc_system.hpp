// NVRTC takes Thrust's iterators but not its pointers, and has no pool to name as a system.
#pragma once

#include <gpucontainers/detail/runtime/utility.hpp>

#include <thrust/iterator/iterator_traits.h>

THRUST_NAMESPACE_BEGIN
template <class T>
class device_ptr;
template <class T>
class device_reference;
THRUST_NAMESPACE_END

GPUCONTAINERS_DETAIL_BEGIN

using pooled_system = thrust::device_system_tag;
using device_category = thrust::random_access_device_iterator_tag;

GPUCONTAINERS_DETAIL_END
