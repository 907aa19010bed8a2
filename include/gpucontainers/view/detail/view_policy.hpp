// The Thrust policy of a view, by name alone: any container's header brings the rest.
#pragma once

#include <gpucontainers/iterator/detail/thrust/iterators.hpp>
#include <gpucontainers/runtime/detail/queue.hpp>

namespace gpucontainers::detail {

template <class ThrustSystem>
class stream_policy;

using view_policy = stream_policy<thrust::device_system_tag>;

template <class Policy>
Policy policy_on(const queue& on) noexcept {
  return {on.stream(), !on.is_ordered};
}

}  // namespace gpucontainers::detail
