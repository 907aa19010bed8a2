// A vector in GPU memory.
#pragma once

#include <gpucontainers/detail/thrust/named_vector.hpp>
#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/memory/device_malloc.hpp>
#include <gpucontainers/memory/staging.hpp>
#include <gpucontainers/stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A drop-in for `thrust::device_vector` with the whole interface of `std::vector`. It blocks as
/// Thrust's does, unless a stream is its first argument. `detail::basic_vector` has the members.
///
///     device_vector<int> v(stream, {3, 1, 2});
///     thrust::sort(v.policy(), v.begin(), v.end());
template <class T, class A = device_allocator<T>>
class device_vector : public detail::basic_vector<T, A, memory_space::device> {
 public:
  GPUCONTAINERS_DETAIL_VECTOR_MEMBERS(device_vector, memory_space::device)
};

GPUCONTAINERS_DETAIL_VECTOR_GUIDES(device_vector)

GPUCONTAINERS_NAMESPACE_END
