// Taking Thrust's calls over our iterators, however the policy is spelled. Only for nvcc.
//
// Thrust looks an algorithm up by its arguments, so it finds the overloads below. Each orders the
// call with its containers, and makes it again with a `routed_policy`, which has pooled scratch
// memory and knows of a `stream_scope`. The other files here overload some algorithms on that
// policy, and Thrust runs the rest. A call under a system of the user's keeps that system, and goes
// on to the overload that Thrust would have picked.
#pragma once

#include <gpucontainers/detail/core/stream_policy.hpp>
#include <gpucontainers/detail/core/thrust_call.hpp>
#include <gpucontainers/detail/thrust/policy_scratch.hpp>

#include <thrust/detail/seq.h>
#include <thrust/system/cuda/detail/cross_system.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system/detail/generic/tag.h>
#include <thrust/system_error.h>

#include <type_traits>
#include <utility>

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

struct in_kernel_policy;

/// The policies that a call has once it is routed, and that of a call between the host and the
/// device, which cross_system.hpp takes.
template <class Policy>
inline constexpr bool is_routed_policy = std::is_same_v<Policy, in_kernel_policy>;
template <class From, class To>
inline constexpr bool is_routed_policy<thrust::cuda_cub::cross_system<From, To>> = true;
template <class System>
inline constexpr bool is_routed_policy<stream_policy<overloads::routed_system<System>>> = true;

/// Thrust passes its arguments on as lvalues. So an rvalue marks a call that has been here, where
/// the policy cannot.
template <class Policy, class First>
using if_routed = require<std::conjunction_v<
    std::bool_constant<is_iterator<remove_cvref_t<First>> && !is_routed_policy<Policy> &&
                       (is_plain_policy<Policy> || std::is_lvalue_reference_v<First>)>,
    std::disjunction<std::bool_constant<is_plain_policy<Policy>>,
                     std::is_base_of<thrust::cuda_cub::execution_policy<Policy>, Policy>>>>;

/// Only declared. Look-up finds it just where it finds the overloads in this namespace.
template <class... Args>
void gpucontainers_is_found(const Args&...);

template <class... Args>
inline constexpr bool any_argument_shows_container = (shows_container::of<remove_cvref_t<Args>>() ||
                                                      ...);

/// A policy under a type that leads look-up to Thrust's generic algorithms, which Thrust itself
/// finds by using-declarations. Only ever converted back to its base.
template <class Policy, class = thrust::system::detail::generic::tag>
struct generic_policy : thrust::execution_policy<Policy> {};

/// The stream that a call goes on, and whether it waits.
template <class Policy, class... Operands>
routed_policy route_policy(Policy& policy, const Operands&... operands) {
  if constexpr (is_unnamed_policy<Policy>) {
    if (!detail::stays_in_scope(operands...)) return {stream_ref(), true};
    const bound_stream on = bound_stream{}.in_scope();
    return {on.stream(), !on.is_ordered};
  } else if constexpr (is_our_policy<Policy>) {
    return {policy.stream(), policy.waits()};
  } else {
    return {thrust::cuda_cub::stream(policy),
            thrust::cuda_cub::must_perform_optional_synchronization(policy)};
  }
}

/// Whether a call's first two arguments show that it has no elements.
template <class First, class Second, class... Rest>
bool starts_with_empty_range(const First& first, const Second& second, const Rest&... /*rest*/) {
  if constexpr (std::is_same_v<First, Second>) {
    return first == second;
  } else if constexpr (std::is_integral_v<Second>) {
    return second < 1;
  } else {
    return false;
  }
}

struct reduce_into_algorithm;
struct sort_algorithm;
struct sort_by_key_algorithm;
struct stable_sort_algorithm;
struct stable_sort_by_key_algorithm;

/// Thrust's sorts start CUDA even when they are given nothing.
template <class Algorithm>
inline constexpr bool is_sort =
    std::is_same_v<Algorithm, sort_algorithm> || std::is_same_v<Algorithm, sort_by_key_algorithm> ||
    std::is_same_v<Algorithm, stable_sort_algorithm> ||
    std::is_same_v<Algorithm, stable_sort_by_key_algorithm>;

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
  struct on_host {  // A local class, so that nvcc's device pass instantiates its kernels too.
    static Result call(Policy& named, Args&&... operands) {
      return detail::failing_as_thrust([&]() -> Result {
        if (!detail::starts_with_empty_range(operands...)) {
          // As Thrust does, report a launch of the user's that failed.
          backend::check_last_error();
        } else if constexpr (is_sort<Algorithm>) {
          return;
        }
        const routed_policy routed = detail::route_policy(named, operands...);
        const auto run = [&]() -> Result {
          [[maybe_unused]] const auto scratch = detail::scratch_of(named, routed.stream());
          if constexpr (is_plain_policy<Policy> || has_allocator<Policy>) {
            return Algorithm::run(routed, static_cast<Args&&>(operands)...);
          } else {
            return detail::hand_back<Algorithm>(named, static_cast<Args&&>(operands)...);
          }
        };
        return detail::with_edges<Algorithm>(
            is_our_policy<Policy> ? gpucontainers_selected_stream_of(routed)
                                  : gpucontainers_stream_of(routed),
            is_our_policy<Policy>, run, std::index_sequence_for<Args...>(), operands...);
      });
    }
  };
#ifdef __CUDA_ARCH__
  // A kernel's sequential call has no use for an allocator.
  if constexpr (is_plain_policy<Policy> ||
                (has_allocator<Policy> && std::is_base_of_v<thrust::detail::seq_t, InKernel>)) {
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

THRUST_NAMESPACE_BEGIN
namespace gpucontainers_detail {

template <class... Args>
using look_up_ours = decltype(gpucontainers_is_found(::std::declval<Args>()...));

/// Whether one of our iterators is in an argument where look-up does not see it: in a base class's
/// template arguments, as in a user's `iterator_adaptor`.
template <class... Args>
using if_ours_is_hidden =
    ::std::enable_if_t<!::gpucontainers::detail::is_detected<look_up_ours, Args...> &&
                           ::gpucontainers::detail::any_argument_shows_container<Args...>,
                       int>;

}  // namespace gpucontainers_detail
THRUST_NAMESPACE_END

// For each algorithm:
//
// - `run` reaches Thrust's public function by its const policy, with no need of its header.
// - `run_unrouted` reaches the user's overload, or the CUDA system's, or else through `fallback`
//   the generic one.
// - The overload in `detail` takes the calls. A volatile policy is a better match than the base
//   class that Thrust's overloads take, and never a better one than a user's own class.
// - Its twin in Thrust's namespace takes the calls that look-up does not lead to the first.
// clang-format off
#define GPUCONTAINERS_DETAIL_ROUTE_WITH(name, in_kernel, leading_ranges)                          \
  GPUCONTAINERS_DETAIL_BEGIN                                                                      \
  void name();                                                                                    \
  namespace fallback {                                                                            \
  GPUCONTAINERS_DETAIL_ANY_CALLEE                                                                 \
  template <class Policy, class... Args>                                                          \
  GPUCONTAINERS_HOST_DEVICE auto name(thrust::execution_policy<Policy>& policy, Args&&... args) { \
    using detail::name;                                                                           \
    return name(static_cast<generic_policy<Policy>&>(policy), static_cast<Args&&>(args)...);      \
  }                                                                                               \
  }                                                                                               \
  struct name##_algorithm {                                                                       \
    static constexpr std::size_t ranges = leading_ranges;                                         \
    GPUCONTAINERS_DETAIL_ANY_CALLEE                                                               \
    template <class Policy, class... Args>                                                        \
    GPUCONTAINERS_HOST_DEVICE static auto run(const Policy& policy, Args&&... args)               \
        -> decltype(name(policy, static_cast<Args&&>(args)...)) {                                 \
      return name(policy, static_cast<Args&&>(args)...);                                          \
    }                                                                                             \
    GPUCONTAINERS_DETAIL_ANY_CALLEE                                                               \
    template <class... Args>                                                                      \
    GPUCONTAINERS_HOST_DEVICE static auto run_unrouted(Args&&... args) {                          \
      using fallback::name;                                                                       \
      return name(static_cast<Args&&>(args)...);                                                  \
    }                                                                                             \
  };                                                                                              \
  template <class Policy, class First, class... Rest, if_routed<Policy, First> = 0,               \
            class Result = result_of_call<name##_algorithm, First, Rest...>>                      \
  GPUCONTAINERS_HOST_DEVICE Result name(volatile Policy& policy, First&& first, Rest&&... rest) { \
    return detail::route_call<name##_algorithm, in_kernel, Result>(                               \
        const_cast<Policy&>(policy), static_cast<First&&>(first), static_cast<Rest&&>(rest)...);  \
  }                                                                                               \
  GPUCONTAINERS_DETAIL_END                                                                        \
  THRUST_NAMESPACE_BEGIN                                                                          \
  template <class Policy, class First, class... Rest,                                             \
            ::gpucontainers::detail::if_routed<Policy, First> = 0,                                \
            gpucontainers_detail::if_ours_is_hidden<Policy&, First, Rest...> = 0,                 \
            class Algorithm = ::gpucontainers::detail::name##_algorithm,                          \
            class Result = ::gpucontainers::detail::result_of_call<Algorithm, First, Rest...>>    \
  GPUCONTAINERS_HOST_DEVICE Result name(volatile Policy& policy, First&& first, Rest&&... rest) { \
    return ::gpucontainers::detail::route_call<Algorithm, ::gpucontainers::detail::in_kernel,     \
                                               Result>(                                           \
        const_cast<Policy&>(policy), static_cast<First&&>(first), static_cast<Rest&&>(rest)...);  \
  }                                                                                               \
  THRUST_NAMESPACE_END
// clang-format on

GPUCONTAINERS_DETAIL_ROUTE_WITH(copy_if, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(max_element, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(min_element, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(minmax_element, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(partition, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(partition_copy, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(reduce, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(reduce_by_key, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(remove_if, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(sort, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(sort_by_key, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_partition, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_partition_copy, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_sort, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_sort_by_key, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(transform_reduce, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique, sequential_in_kernel, 1)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique_copy, sequential_in_kernel, 1)

GPUCONTAINERS_DETAIL_ROUTE_WITH(binary_search, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(lower_bound, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(merge, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(merge_by_key, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_difference, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_difference_by_key, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_intersection, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_intersection_by_key, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_symmetric_difference, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_symmetric_difference_by_key, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_union, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_union_by_key, in_kernel_policy, 2)
GPUCONTAINERS_DETAIL_ROUTE_WITH(upper_bound, in_kernel_policy, 2)

#define GPUCONTAINERS_DETAIL_ROUTE(name) GPUCONTAINERS_DETAIL_ROUTE_WITH(name, in_kernel_policy, 1)

GPUCONTAINERS_DETAIL_ROUTE(adjacent_difference)
GPUCONTAINERS_DETAIL_ROUTE(all_of)
GPUCONTAINERS_DETAIL_ROUTE(any_of)
GPUCONTAINERS_DETAIL_ROUTE(copy)
GPUCONTAINERS_DETAIL_ROUTE(copy_n)
GPUCONTAINERS_DETAIL_ROUTE(count)
GPUCONTAINERS_DETAIL_ROUTE(count_if)
GPUCONTAINERS_DETAIL_ROUTE(equal)
GPUCONTAINERS_DETAIL_ROUTE(equal_range)
GPUCONTAINERS_DETAIL_ROUTE(exclusive_scan)
GPUCONTAINERS_DETAIL_ROUTE(exclusive_scan_by_key)
GPUCONTAINERS_DETAIL_ROUTE(fill)
GPUCONTAINERS_DETAIL_ROUTE(fill_n)
GPUCONTAINERS_DETAIL_ROUTE(find)
GPUCONTAINERS_DETAIL_ROUTE(find_if)
GPUCONTAINERS_DETAIL_ROUTE(find_if_not)
GPUCONTAINERS_DETAIL_ROUTE(for_each)
GPUCONTAINERS_DETAIL_ROUTE(for_each_n)
GPUCONTAINERS_DETAIL_ROUTE(gather)
GPUCONTAINERS_DETAIL_ROUTE(gather_if)
GPUCONTAINERS_DETAIL_ROUTE(generate)
GPUCONTAINERS_DETAIL_ROUTE(generate_n)
GPUCONTAINERS_DETAIL_ROUTE(inclusive_scan)
GPUCONTAINERS_DETAIL_ROUTE(inclusive_scan_by_key)
GPUCONTAINERS_DETAIL_ROUTE(inner_product)
GPUCONTAINERS_DETAIL_ROUTE(is_partitioned)
GPUCONTAINERS_DETAIL_ROUTE(is_sorted)
GPUCONTAINERS_DETAIL_ROUTE(is_sorted_until)
GPUCONTAINERS_DETAIL_ROUTE(mismatch)
GPUCONTAINERS_DETAIL_ROUTE(none_of)
GPUCONTAINERS_DETAIL_ROUTE(partition_point)
GPUCONTAINERS_DETAIL_ROUTE(reduce_into)
GPUCONTAINERS_DETAIL_ROUTE(remove)
GPUCONTAINERS_DETAIL_ROUTE(remove_copy)
GPUCONTAINERS_DETAIL_ROUTE(remove_copy_if)
GPUCONTAINERS_DETAIL_ROUTE(replace)
GPUCONTAINERS_DETAIL_ROUTE(replace_copy)
GPUCONTAINERS_DETAIL_ROUTE(replace_copy_if)
GPUCONTAINERS_DETAIL_ROUTE(replace_if)
GPUCONTAINERS_DETAIL_ROUTE(reverse)
GPUCONTAINERS_DETAIL_ROUTE(reverse_copy)
GPUCONTAINERS_DETAIL_ROUTE(scatter)
GPUCONTAINERS_DETAIL_ROUTE(scatter_if)
GPUCONTAINERS_DETAIL_ROUTE(sequence)
GPUCONTAINERS_DETAIL_ROUTE(shuffle)
GPUCONTAINERS_DETAIL_ROUTE(shuffle_copy)
GPUCONTAINERS_DETAIL_ROUTE(swap_ranges)
GPUCONTAINERS_DETAIL_ROUTE(tabulate)
GPUCONTAINERS_DETAIL_ROUTE(transform)
GPUCONTAINERS_DETAIL_ROUTE(transform_exclusive_scan)
GPUCONTAINERS_DETAIL_ROUTE(transform_if)
GPUCONTAINERS_DETAIL_ROUTE(transform_if_n)
GPUCONTAINERS_DETAIL_ROUTE(transform_inclusive_scan)
GPUCONTAINERS_DETAIL_ROUTE(transform_n)
GPUCONTAINERS_DETAIL_ROUTE(uninitialized_copy)
GPUCONTAINERS_DETAIL_ROUTE(uninitialized_copy_n)
GPUCONTAINERS_DETAIL_ROUTE(uninitialized_fill)
GPUCONTAINERS_DETAIL_ROUTE(uninitialized_fill_n)
GPUCONTAINERS_DETAIL_ROUTE(unique_by_key)
GPUCONTAINERS_DETAIL_ROUTE(unique_by_key_copy)
GPUCONTAINERS_DETAIL_ROUTE(unique_count)

#undef GPUCONTAINERS_DETAIL_ROUTE
#undef GPUCONTAINERS_DETAIL_ROUTE_WITH
