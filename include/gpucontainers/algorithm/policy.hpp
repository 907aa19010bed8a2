// Thrust execution policies that run on a stream and take their scratch memory from the pool.
#pragma once

#include <gpucontainers/memory/thrust_system.hpp>
#include <gpucontainers/runtime/stream.hpp>

namespace gpucontainers {
namespace detail {

/// Whether to wait is a value, not a type, because `policy()` learns a container's mode at run
/// time. `ThrustSystem` serves as in `basic_pooled_system`.
template <class ThrustSystem>
class stream_policy : public pooled_execution_policy<stream_policy<ThrustSystem>> {
 public:
  stream_policy(stream_ref stream, bool waits) noexcept : stream_(stream), waits_(waits) {}

  [[nodiscard]] stream_ref stream() const noexcept { return stream_; }

 private:
  // Thrust finds these two by argument-dependent look-up.
  GPUCONTAINERS_HOST_DEVICE friend backend::native_stream get_stream(const stream_policy& self) {
    return self.stream_.get();
  }
  GPUCONTAINERS_HOST_DEVICE friend bool must_perform_optional_stream_synchronization(
      const stream_policy& self) {
    return self.waits_;
  }

  stream_ref stream_;
  bool waits_;
};

}  // namespace detail

/// What `par`, `par_nosync` and a container's `policy()` return.
using execution_policy = detail::stream_policy<thrust::device_system_tag>;

/// Runs a Thrust algorithm on `stream` and waits for it. The stream's device must be current.
/// Making the policy never throws or waits.
template <class Policy = execution_policy>
[[nodiscard]] Policy par(stream_ref stream = {}) noexcept {
  return {stream, true};
}

/// Queues a Thrust algorithm on `stream`. Those that return a result to the host, such as `reduce`,
/// still wait. The stream's device must be current. Making the policy never throws or waits.
template <class Policy = execution_policy>
[[nodiscard]] Policy par_nosync(stream_ref stream = {}) noexcept {
  return {stream, false};
}

}  // namespace gpucontainers
