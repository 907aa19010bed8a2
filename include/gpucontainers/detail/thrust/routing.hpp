// Taking Thrust's calls over our iterators, however the policy is spelled. Only for nvcc.
//
// Thrust looks an algorithm up by its arguments, so it finds the overloads below, each of which
// leads to `route_call`.
#pragma once

#include <gpucontainers/detail/thrust/route_call.hpp>

#include <type_traits>

// For each algorithm:
//
// - It `fetches` if it hands the host something that the device computed, and so waits under any
//   policy.
// - `run` reaches Thrust's public function by its const policy, with no need of its header.
// - `run_unrouted` reaches the user's overload, or the CUDA system's, or else through `fallback`
//   the generic one.
// - The overload in `detail` takes the calls. A volatile policy is a better match than the base
//   class that Thrust's overloads take, and never a better one than a user's own class.
// - Its twin takes the calls that look-up does not lead to the first. Every policy has a base in
//   `thrust::detail`, and there no call that names `thrust::` or a system's namespace can see it.
// clang-format off
#define GPUCONTAINERS_DETAIL_ROUTE_WITH(name, in_kernel, leading_ranges, fetching)                \
  GPUCONTAINERS_DETAIL_BEGIN                                                                      \
  void name();                                                                                    \
  GPUCONTAINERS_DETAIL_PROBE(name)                                                                \
  namespace fallback {                                                                            \
  GPUCONTAINERS_DETAIL_ANY_CALLEE                                                                 \
  template <class Policy, class... Args>                                                          \
  GPUCONTAINERS_HOST_DEVICE auto name(thrust::execution_policy<Policy>& policy, Args&&... args) { \
    using detail::name;                                                                           \
    return name(static_cast<generic_policy<Policy>&>(policy), static_cast<Args&&>(args)...);      \
  }                                                                                               \
  }                                                                                               \
  struct name##_algorithm {                                                                       \
    using probe = probes::name##_probe;                                                           \
    static constexpr std::size_t ranges = leading_ranges;                                         \
    static constexpr bool fetches = fetching;                                                     \
    static const char* title() noexcept { return "thrust::" #name; }                              \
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
  namespace detail {                                                                              \
  template <class Policy, class First, class... Rest,                                             \
            ::gpucontainers::detail::if_routed<Policy, First> = 0,                                \
            ::gpucontainers::detail::if_twin_takes<Policy&, First, Rest...> = 0,                  \
            class Algorithm = ::gpucontainers::detail::name##_algorithm,                          \
            class Result = ::gpucontainers::detail::result_of_call<Algorithm, First, Rest...>>    \
  GPUCONTAINERS_HOST_DEVICE Result name(volatile Policy& policy, First&& first, Rest&&... rest) { \
    return ::gpucontainers::detail::route_call<Algorithm, ::gpucontainers::detail::in_kernel,     \
                                               Result>(                                           \
        const_cast<Policy&>(policy), static_cast<First&&>(first), static_cast<Rest&&>(rest)...);  \
  }                                                                                               \
  }                                                                                               \
  THRUST_NAMESPACE_END
// clang-format on

GPUCONTAINERS_DETAIL_ROUTE_WITH(copy_if, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(max_element, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(min_element, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(minmax_element, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(partition, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(partition_copy, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(reduce, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(reduce_by_key, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(remove_if, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(sort, sequential_in_kernel, 1, false)
GPUCONTAINERS_DETAIL_ROUTE_WITH(sort_by_key, sequential_in_kernel, 1, false)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_partition, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_partition_copy, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_sort, sequential_in_kernel, 1, false)
GPUCONTAINERS_DETAIL_ROUTE_WITH(stable_sort_by_key, sequential_in_kernel, 1, false)
GPUCONTAINERS_DETAIL_ROUTE_WITH(transform_reduce, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique_by_key, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique_by_key_copy, sequential_in_kernel, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique_copy, sequential_in_kernel, 1, true)

GPUCONTAINERS_DETAIL_ROUTE_WITH(binary_search, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(lower_bound, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(merge, in_kernel_policy, 2, false)
GPUCONTAINERS_DETAIL_ROUTE_WITH(merge_by_key, in_kernel_policy, 2, false)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_difference, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_difference_by_key, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_intersection, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_intersection_by_key, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_symmetric_difference, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_symmetric_difference_by_key, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_union, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(set_union_by_key, in_kernel_policy, 2, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(upper_bound, in_kernel_policy, 2, true)

GPUCONTAINERS_DETAIL_ROUTE_WITH(all_of, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(any_of, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(count, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(count_if, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(equal, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(equal_range, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(find, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(find_if, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(find_if_not, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(inner_product, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(is_partitioned, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(is_sorted, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(is_sorted_until, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(mismatch, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(none_of, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(partition_point, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(remove, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(remove_copy, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(remove_copy_if, in_kernel_policy, 1, true)
GPUCONTAINERS_DETAIL_ROUTE_WITH(unique_count, in_kernel_policy, 1, true)

#define GPUCONTAINERS_DETAIL_ROUTE(name) \
  GPUCONTAINERS_DETAIL_ROUTE_WITH(name, in_kernel_policy, 1, false)

GPUCONTAINERS_DETAIL_ROUTE(adjacent_difference)
GPUCONTAINERS_DETAIL_ROUTE(copy)
GPUCONTAINERS_DETAIL_ROUTE(copy_n)
GPUCONTAINERS_DETAIL_ROUTE(exclusive_scan)
GPUCONTAINERS_DETAIL_ROUTE(exclusive_scan_by_key)
GPUCONTAINERS_DETAIL_ROUTE(fill)
GPUCONTAINERS_DETAIL_ROUTE(fill_n)
GPUCONTAINERS_DETAIL_ROUTE(for_each)
GPUCONTAINERS_DETAIL_ROUTE(for_each_n)
GPUCONTAINERS_DETAIL_ROUTE(gather)
GPUCONTAINERS_DETAIL_ROUTE(gather_if)
GPUCONTAINERS_DETAIL_ROUTE(generate)
GPUCONTAINERS_DETAIL_ROUTE(generate_n)
GPUCONTAINERS_DETAIL_ROUTE(inclusive_scan)
GPUCONTAINERS_DETAIL_ROUTE(inclusive_scan_by_key)
GPUCONTAINERS_DETAIL_ROUTE(reduce_into)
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

#undef GPUCONTAINERS_DETAIL_ROUTE
#undef GPUCONTAINERS_DETAIL_ROUTE_WITH
#undef GPUCONTAINERS_DETAIL_PROBE
