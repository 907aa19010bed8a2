// A vector in page-locked host memory.
#pragma once

#include <gpucontainers/detail/core/scoped_pin.hpp>
#include <gpucontainers/detail/thrust/named_vector.hpp>
#include <gpucontainers/memory/pinned_allocator.hpp>
#include <gpucontainers/stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A vector in page-locked host memory. Copies to and from the device run in stream order at the
/// link's speed. Its members are CPU code, and wait for the calls that have queued work on it.
/// Thrust runs algorithms over it on the host. `detail::basic_vector` has the members.
///
///     pinned_vector<float> result(stream, n);
///     result = on_device;     // queued
///     float first = result[0];  // waits
template <class T, class A = pinned_allocator<T>>
class pinned_vector : public detail::basic_vector<T, A, memory_space::pinned> {
 public:
  GPUCONTAINERS_DETAIL_VECTOR_MEMBERS(pinned_vector, memory_space::pinned)
};

GPUCONTAINERS_DETAIL_VECTOR_GUIDES(pinned_vector)

GPUCONTAINERS_NAMESPACE_END
