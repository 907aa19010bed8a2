// The type of our Thrust policies, with the hooks that Thrust looks for on it.
#pragma once

#include <gpucontainers/detail/memory/pooled_system.hpp>
#include <gpucontainers/detail/memory/scratch_resource.hpp>
#include <gpucontainers/detail/runtime/streams/stream.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/core/copies/policy_copy.hpp>
#include <gpucontainers/detail/core/thrust_call.hpp>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// Whether to wait is a value, not a type, because `policy()` learns a container's mode at run
/// time. `ThrustSystem` serves as in `basic_pooled_system`.
template <class ThrustSystem>
class stream_policy : public pooled_execution_policy<stream_policy<ThrustSystem>>,
                      public stream_environment<stream_policy<ThrustSystem>> {
 public:
  stream_policy(stream_ref stream, bool waits) noexcept : stream_(stream), waits_(waits) {}

  [[nodiscard]] stream_ref stream() const noexcept { return stream_; }
  [[nodiscard]] bool waits() const noexcept { return waits_; }

  using stream_environment<stream_policy>::query;
  /// Answers `cuda::mr::get_memory_resource` with the pool. Never throws or waits.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class Query, if_resource_query<Query> = 0>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE scratch_resource& query(
      const Query& /*get_memory_resource*/) const noexcept {
    return scratch_lender::get_memory_resource();
  }

 private:
  friend bound_stream gpucontainers_stream_of(const stream_policy& self) noexcept {
    bound_stream on = bound_stream::ordered_on(self.stream_);
    on.is_ordered = !self.waits_;
    return on;
  }

  /// The same with the device that a call selects. The default stream is that of whichever device
  /// is current.
  friend bound_stream gpucontainers_selected_stream_of(const stream_policy& self) {
    const bound_stream on = gpucontainers_stream_of(self);
    return on.handle == default_stream() ? on : on.bound();
  }

  // Thrust finds these two by argument-dependent look-up.
  GPUCONTAINERS_HOST_DEVICE friend backend::native_stream get_stream(const stream_policy& self) {
    return self.stream_.get();
  }
  GPUCONTAINERS_HOST_DEVICE friend bool must_perform_optional_stream_synchronization(
      const stream_policy& self) {
    return self.waits_;
  }

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  // It finds these as well, and prefers them to its own, which take a base of the policy.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class From, class To, if_iterators<From, To> = 0, require<may_cross<From, To>()> = 0>
  GPUCONTAINERS_HOST_DEVICE friend To copy(stream_policy& self, From first, From last, To to) {
    std::ptrdiff_t count = 0;
    if constexpr (is_random_access<From>) {
      count = last - first;
    } else {
      for (From at = first; at != last; ++at) ++count;
    }
    return self.copy_counted(first, count, to);
  }
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class From, class Size, class To, if_iterators<From, To> = 0,
            require<may_cross<From, To>()> = 0>
  GPUCONTAINERS_HOST_DEVICE friend To copy_n(stream_policy& self, From first, Size count, To to) {
    return self.copy_counted(first, count, to);
  }

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class From, class Size, class To>
  GPUCONTAINERS_HOST_DEVICE To copy_counted(From first, Size count, To to) {
    struct on_host {  // A local class, so that nvcc's device pass instantiates its kernels too.
      static To copy(stream_policy& policy, const From& from, std::size_t length, const To& out) {
        const auto on_device = [&](auto source, std::size_t part, auto target) {
          thrust::cuda_cub::copy_n(policy, source, static_cast<std::ptrdiff_t>(part), target);
        };
        const auto call = [&] {
          return detail::copy_across(gpucontainers_stream_of(policy), from, length, out, on_device);
        };
        // Any other is that of a routed call, which has its edges.
        if constexpr (std::is_same_v<ThrustSystem, thrust::device_system_tag>) {
          const named_call copying("thrust::copy",
                                   detail::reason_to_wait_on(gpucontainers_stream_of(policy)),
                                   call_subject::thrust);
          return detail::run_thrust_call(
              gpucontainers_selected_stream_of(policy), call,
              thrust_argument<accessed<From>>{detail::only_read(from), true},
              thrust_argument<To>{out, true});
        } else {
          return call();
        }
      }
    };
#ifdef __CUDA_ARCH__
    for (; count > 0; --count, ++first, ++to) *to = *first;
    return to;
#else
    return on_host::copy(*this, first, count > 0 ? static_cast<std::size_t>(count) : 0, to);
#endif
  }
#endif

  stream_ref stream_;
  bool waits_;
};

GPUCONTAINERS_DETAIL_END
