// A vector in ordinary host memory.
#pragma once

#include <gpucontainers/detail/thrust/named_vector.hpp>
#include <gpucontainers/stream.hpp>

#include <memory>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A drop-in for `thrust::host_vector`. `detail::basic_vector` has the members.
///
///     host_vector<float> result = on_device;
template <class T, class A = std::allocator<T>>
class host_vector : public detail::basic_vector<T, A, memory_space::pageable> {
 public:
  GPUCONTAINERS_DETAIL_VECTOR_MEMBERS(host_vector, memory_space::pageable)
};

GPUCONTAINERS_DETAIL_VECTOR_GUIDES(host_vector)

GPUCONTAINERS_NAMESPACE_END
