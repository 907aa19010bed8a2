// The Thrust policy of a container or a view, by name alone: any container's header brings the
// rest.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_systems.hpp>
#include <gpucontainers/detail/runtime/streams/bound_stream.hpp>

GPUCONTAINERS_DETAIL_BEGIN

template <class ThrustSystem>
class stream_policy;

using view_policy = stream_policy<thrust::device_system_tag>;

/// The base of a container or a view, whose `stream()` also tells its mode.
template <class Derived>
class policy_source : public stream_environment<Derived> {
#ifndef __CUDACC_RTC__
 public:
  /// `par_nosync(stream())` if the container is stream-ordered, else `par(stream())`. Never throws
  /// or waits.
  template <class Policy = view_policy>
  [[nodiscard]] Policy policy() const noexcept {
    const stream_ref stream = static_cast<const Derived&>(*this).stream();
    return {stream, !detail::info_of(stream).is_ordered};
  }
#endif
};

GPUCONTAINERS_DETAIL_END
