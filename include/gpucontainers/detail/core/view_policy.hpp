// The Thrust policy of a view, by name alone: any container's header brings the rest.
#pragma once

#include <gpucontainers/detail/core/thrust/iterators.hpp>
#include <gpucontainers/detail/runtime/streams/queue.hpp>

GPUCONTAINERS_DETAIL_BEGIN

template <class ThrustSystem>
class stream_policy;

using view_policy = stream_policy<thrust::device_system_tag>;

template <class Policy>
Policy policy_on(const queue& on) noexcept {
  return {on.stream(), !on.is_ordered};
}

GPUCONTAINERS_DETAIL_END
