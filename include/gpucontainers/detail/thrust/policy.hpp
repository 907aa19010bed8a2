// Thrust execution policies that run on a stream and take their scratch memory from the pool.
#pragma once

#include <gpucontainers/detail/core/stream_policy.hpp>
#include <gpucontainers/detail/runtime/streams/stream.hpp>
#include <gpucontainers/detail/thrust/overloads.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
/// What `par`, `par_nosync` and a container's `policy()` return.
using execution_policy = detail::stream_policy<thrust::device_system_tag>;

/// Runs a Thrust algorithm on `stream` and waits for it. It selects the stream's device, and orders
/// the call with every container that it is given. Making the policy never throws or waits.
template <class Policy = execution_policy>
[[nodiscard]] Policy par(stream_ref stream = {}) noexcept {
  return {stream, true};
}

/// Queues a Thrust algorithm on `stream`. Those that return a result to the host, such as `reduce`,
/// still wait. It selects and orders as `par` does. Making the policy never throws or waits.
template <class Policy = execution_policy>
[[nodiscard]] Policy par_nosync(stream_ref stream = {}) noexcept {
  return {stream, false};
}

GPUCONTAINERS_NAMESPACE_END
