// The steps of a Thrust call that the library takes: see routing.hpp. Only for nvcc.
//
// The call is ordered with its containers, and made again with a `routed_policy`, which has pooled
// scratch memory and knows of a `stream_scope`. The other files here overload some algorithms on
// that policy, and Thrust runs the rest. A call that might reach an overload for a system of the
// user's keeps that system instead, and goes on to the overload that Thrust would have picked.
#pragma once

#include <gpucontainers/detail/core/checked_arguments.hpp>
#include <gpucontainers/detail/core/stream_policy.hpp>
#include <gpucontainers/detail/core/thrust_call.hpp>
#include <gpucontainers/detail/thrust/overload_probes.hpp>
#include <gpucontainers/detail/thrust/policy_scratch.hpp>

#include <thrust/detail/seq.h>
#include <thrust/system/cuda/detail/cross_system.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/detail/generic/tag.h>
#include <thrust/system_error.h>

#include <cuda/std/functional>
#include <type_traits>
#include <utility>

namespace gpucontainers_look_up {

/// Outside our namespace, so that only its arguments can lead to that function.
template <class... Args>
using finds_ours = decltype(gpucontainers_is_found(std::declval<Args>()...));

}  // namespace gpucontainers_look_up

GPUCONTAINERS_DETAIL_BEGIN

/// The overloads are in here, where look-up finds them through the policy and never through a
/// user's iterators.
namespace overloads {
template <class ThrustSystem>
struct routed_system;
}  // namespace overloads

/// Exists only on the host.
using routed_policy = stream_policy<overloads::routed_system<thrust::device_system_tag>>;

/// The same stream and scratch memory under a type that no overload of ours takes.
template <class Policy>
stream_policy<overloads::routed_system<Policy>> left_to_thrust(const Policy& policy) {
  return {policy.stream(), policy.waits()};
}

/// What Thrust picks for a call with no policy. Some adaptors lose our system.
template <class Policy>
inline constexpr bool is_unnamed_policy =
    std::is_same_v<Policy, pooled_system> || std::is_same_v<Policy, thrust::device_system_tag>;

template <class Policy>
inline constexpr bool is_our_policy =
    std::is_same_v<Policy, stream_policy<thrust::device_system_tag>>;

/// Any other policy has an allocator or a system of the user's.
template <class Policy>
inline constexpr bool is_plain_policy =
    is_unnamed_policy<Policy> || is_our_policy<Policy> ||
    std::is_same_v<Policy, thrust::cuda_cub::par_t> ||
    std::is_same_v<Policy, thrust::cuda_cub::par_nosync_t> ||
    std::is_same_v<Policy, thrust::cuda_cub::execute_on_stream> ||
    std::is_same_v<Policy, thrust::cuda_cub::execute_on_stream_nosync>;

/// These overload no algorithm. Any other policy is a system of the user's.
template <class Policy>
inline constexpr bool is_thrusts_policy = is_plain_policy<Policy> || has_allocator<Policy>;

template <class Policy>
constexpr bool has_own_scratch() {
  if constexpr (is_plain_policy<Policy>) {
    return false;
  } else {
    return detail::has_own_memory<Policy>();
  }
}

struct in_kernel_policy;

/// The policies that a call has once it is routed, and that of a call between the host and the
/// device, which cross_system.hpp takes.
template <class Policy>
inline constexpr bool is_routed_policy = std::is_same_v<Policy, in_kernel_policy>;
template <class From, class To>
inline constexpr bool is_routed_policy<thrust::cuda_cub::cross_system<From, To>> = true;
template <class System>
inline constexpr bool is_routed_policy<stream_policy<overloads::routed_system<System>>> = true;

template <class Policy>
using is_cuda_policy = std::disjunction<std::bool_constant<is_plain_policy<Policy>>,
                                        std::is_base_of<policy_base<Policy>, Policy>>;

/// Thrust passes its arguments on as lvalues. So an rvalue marks a call that has been here, where
/// the policy cannot.
template <class Policy, class First>
using if_routed = require<std::conjunction_v<
    std::bool_constant<is_iterator<remove_cvref_t<First>> && !is_routed_policy<Policy> &&
                       (is_plain_policy<Policy> || std::is_lvalue_reference_v<First>)>,
    is_cuda_policy<Policy>>>;

/// Only declared. Look-up finds it just where it finds the overloads in this namespace.
template <class... Args>
void gpucontainers_is_found(const Args&...);

template <class... Args>
inline constexpr bool is_found_by_look_up = is_detected<gpucontainers_look_up::finds_ours, Args...>;

/// Whether any of a call's arguments is ours. Look-up does not see one in a base class's template
/// arguments, as in a user's `iterator_adaptor`.
template <class... Args>
inline constexpr bool is_any_ours = is_found_by_look_up<Args...> ||
                                    (shows_container::of<remove_cvref_t<Args>>() || ...);

/// every_thrust_call.hpp specialises this.
template <class Policy, class = void>
inline constexpr bool takes_every_call = false;

template <class Policy, class... Args>
using if_twin_takes = require<!is_found_by_look_up<Policy, Args...> &&
                              (takes_every_call<Policy> || is_any_ours<Args...>)>;

/// A policy under a type that leads look-up to Thrust's generic algorithms, which Thrust itself
/// finds by using-declarations. Only ever converted back to its base.
template <class Policy, class = thrust::system::detail::generic::tag>
struct generic_policy : thrust::execution_policy<Policy> {};

/// The stream that a call goes on, and whether it waits.
template <class Policy, class... Operands>
routed_policy route_policy(Policy& policy, const Operands&... operands) {
  if constexpr (is_unnamed_policy<Policy> && !is_any_ours<Policy, Operands...>) {
    return {stream_ref(), true};
  } else if constexpr (is_unnamed_policy<Policy>) {
    if (!detail::stays_in_scope(operands...)) return {stream_ref(), true};
    const bound_stream on = bound_stream{}.in_scope();
    return {on.stream(), !on.is_ordered};
  } else if constexpr (is_our_policy<Policy>) {
    return {policy.stream(), policy.waits()};
  } else {
    bool waits = thrust::cuda_cub::must_perform_optional_synchronization(policy);
    // A wait of the user's need not wait at all.
    if constexpr (!is_thrusts_policy<Policy>) waits = waits && !detail::has_own_wait<Policy>();
    return {thrust::cuda_cub::stream(policy), waits};
  }
}

/// Whether a call's first two arguments show that it has no elements.
template <class First, class Second, class... Rest>
bool starts_with_empty_range(const First& first, const Second& second, const Rest&... /*rest*/) {
  if constexpr (std::is_same_v<First, Second> && is_random_access<First>) {
    // Thrust needs no `==` on the host, so an iterator may have none.
    return second - first == 0;
  } else if constexpr (std::is_integral_v<Second>) {
    return second < 1;
  } else {
    return false;
  }
}

struct binary_search_algorithm;
struct copy_algorithm;
struct copy_n_algorithm;
struct lower_bound_algorithm;
struct reduce_into_algorithm;
struct sort_algorithm;
struct sort_by_key_algorithm;
struct stable_sort_algorithm;
struct stable_sort_by_key_algorithm;
struct uninitialized_copy_algorithm;
struct uninitialized_copy_n_algorithm;
struct unique_count_algorithm;
struct upper_bound_algorithm;
namespace probes {
struct for_each_probe;
}  // namespace probes

template <class T, class... Others>
inline constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

/// Thrust's sorts start CUDA even when they are given nothing.
template <class Algorithm>
inline constexpr bool is_sort = is_one_of<Algorithm, sort_algorithm, sort_by_key_algorithm,
                                          stable_sort_algorithm, stable_sort_by_key_algorithm>;

/// Thrust may make these with no launch, and then clears an earlier error without throwing it.
template <class Algorithm>
inline constexpr bool is_copy =
    is_one_of<Algorithm, copy_algorithm, copy_n_algorithm, uninitialized_copy_algorithm,
              uninitialized_copy_n_algorithm>;

template <class Algorithm>
inline constexpr bool is_sorted_search =
    is_one_of<Algorithm, binary_search_algorithm, lower_bound_algorithm, upper_bound_algorithm>;

/// A search for many needles has more than four arguments, and leaves its answers on the device.
template <class Algorithm, class... Args>
wait_reason reason_to_wait(const routed_policy& policy, const Args&... args) {
  if (Algorithm::ranges == 1 && detail::starts_with_empty_range(args...)) return wait_reason::none;
  if (Algorithm::fetches && !(is_sorted_search<Algorithm> && sizeof...(Args) > 4))
    return wait_reason::result;
  return policy.waits() ? wait_reason::blocking_call : wait_reason::none;
}

/// Whether a call can be made under a policy of ours, and skip no overload of the user's. One that
/// Thrust builds on other algorithms keeps its system, and those are asked about in their turn.
template <class Algorithm, class Policy, class First, class... Rest>
constexpr bool may_change_policy() {
  using probe = typename Algorithm::probe;
  if constexpr (is_thrusts_policy<Policy>) {
    return true;
  } else if constexpr (detail::has_users_overload<probe, Policy, First, Rest...>() ||
                       detail::has_own_wait<Policy>()) {
    return false;
  } else if constexpr (is_sorted_search<Algorithm>) {
    // The library has its own versions of these, so their two steps are asked about here.
    using less = cuda::std::less<>;
    return !detail::has_users_overload<probe, Policy, First, Rest..., less>() &&
           !detail::has_users_overload<probes::for_each_probe, Policy, First, First, less>();
  } else {
    // That is the one version of the CUDA system's that is built on another algorithm.
    return has_cuda_version<probe, Policy, First, Rest...> &&
           !std::is_same_v<Algorithm, unique_count_algorithm>;
  }
}

/// Failures leave as the exception that Thrust's own algorithm would throw.
template <class Work>
decltype(auto) failing_as_thrust(const Work& work) {
  try {
    return work();
  } catch (const cuda_error& error) {
    throw thrust::system_error(error.code().value(), thrust::cuda_category(), error.what());
  }
}

/// What a kernel's call goes to Thrust with: a policy that does what the caller's would.
struct in_kernel_policy : thrust::cuda_cub::execute_on_stream_base<in_kernel_policy> {
  template <class Policy>
  GPUCONTAINERS_HOST_DEVICE explicit in_kernel_policy(Policy& policy)
      : execute_on_stream_base(thrust::cuda_cub::stream(policy)),
        waits(thrust::cuda_cub::must_perform_optional_synchronization(policy)) {}

  GPUCONTAINERS_HOST_DEVICE friend bool must_perform_optional_stream_synchronization(
      const in_kernel_policy& self) {
    return self.waits;
  }

  bool waits;
};

/// The same for an algorithm that Thrust hands straight to `thrust::seq` in a kernel, unless it can
/// launch others. Going there at once spares compiling Thrust's kernels beside ours.
#ifdef __CUDACC_RDC__
using sequential_in_kernel = in_kernel_policy;
#else
struct sequential_in_kernel : thrust::detail::seq_t {
  template <class Policy>
  GPUCONTAINERS_HOST_DEVICE explicit sequential_in_kernel(Policy& /*policy*/) {}
};
#endif

/// Runs a call that is not to be routed again, under the policy that it came with.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Algorithm, class Policy, class First, class... Rest>
GPUCONTAINERS_HOST_DEVICE decltype(auto) hand_back(Policy& policy, const First& first,
                                                   Rest&&... rest) {
  return Algorithm::run_unrouted(policy, First(first), static_cast<Rest&&>(rest)...);
}

/// An algorithm's arguments start with its `ranges`: pairs of a first and a last, or of a first and
/// a count. Over a single range that is empty, only `reduce_into` touches any memory.
template <class Algorithm, class Call, std::size_t... Index, class... Args>
auto with_edges(const bound_stream& on, bool is_policy_ours, const Call& call,
                std::index_sequence<Index...> /*indices*/, const Args&... args) {
  const bool is_idle = Algorithm::ranges == 1 &&
                       !std::is_same_v<Algorithm, reduce_into_algorithm> &&
                       detail::starts_with_empty_range(args...);
  return detail::run_thrust_call(
      on, call,
      thrust_argument<Args>{args, is_policy_ours,
                            is_idle || (Index % 2 == 1 && Index < 2 * Algorithm::ranges)}...);
}

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Algorithm, class InKernel, class Result, class Policy, class... Args>
GPUCONTAINERS_HOST_DEVICE Result route_call(Policy& policy, Args&&... args) {
  using changes_policy = std::bool_constant<
      detail::may_change_policy<Algorithm, Policy, std::remove_reference_t<Args>...>()>;
  struct on_host {  // A local class, so that nvcc's device pass instantiates its kernels too.
    static Result call(Policy& named, Args&&... operands) {
      return detail::failing_as_thrust([&]() -> Result {
        if (!detail::starts_with_empty_range(operands...)) {
          // As Thrust does, report a launch of the user's that failed.
          if constexpr (is_any_ours<Policy, Args...> || !is_copy<Algorithm>)
            backend::check_last_error();
        } else if constexpr (is_sort<Algorithm> && changes_policy::value) {
          return;
        }
        const routed_policy routed = detail::route_policy(named, operands...);
        const named_call call(
            Algorithm::title(), detail::reason_to_wait<Algorithm>(routed, operands...),
            is_any_ours<Policy, Args...> ? call_subject::thrust : call_subject::thrust_alone);
#ifdef GPUCONTAINERS_CHECKED
        checked_arguments views(operands...);
        views.add_range(operands...);
#endif
        const auto run = [&]() -> Result {
          if constexpr (!changes_policy::value) {
            return detail::hand_back<Algorithm>(named, static_cast<Args&&>(operands)...);
          } else if constexpr (detail::has_own_scratch<Policy>()) {
            const scratch_source scratch = detail::scratch_of(named, routed.stream());
            return Algorithm::run(routed, static_cast<Args&&>(operands)...);
          } else {
            return Algorithm::run(routed, static_cast<Args&&>(operands)...);
          }
        };
        if constexpr (is_any_ours<Policy, Args...>) {
          return detail::with_edges<Algorithm>(
              is_our_policy<Policy> ? gpucontainers_selected_stream_of(routed)
                                    : gpucontainers_stream_of(routed),
              is_our_policy<Policy>, run, std::index_sequence_for<Args...>(), operands...);
        } else {
          return detail::run_thrust_call(gpucontainers_stream_of(routed), run);
        }
      });
    }
  };
#ifdef __CUDA_ARCH__
  // A kernel's sequential call has no use for a system's memory.
  if constexpr (changes_policy::value && (std::is_base_of_v<thrust::detail::seq_t, InKernel> ||
                                          !detail::has_own_scratch<Policy>())) {
    return Algorithm::run(InKernel(policy), static_cast<Args&&>(args)...);
  } else {
    return detail::hand_back<Algorithm>(policy, static_cast<Args&&>(args)...);
  }
#else
  return on_host::call(policy, static_cast<Args&&>(args)...);
#endif
}

template <class Algorithm, class... Args>
using result_of_call = decltype(Algorithm::run(thrust::detail::seq_t(), std::declval<Args>()...));

GPUCONTAINERS_DETAIL_END
