// Thrust's reductions in one launch: see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/kernels/reduce_kernel.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <thrust/pair.h>

#include <cstddef>
#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {

/// Whether a `T` can be a kernel's total. It moves between threads and to the host as bytes, as it
/// does in Thrust.
template <class T, class... Its>
using if_reducible = require<is_simple_value<T> && sizeof(T) <= threshold::reduced_value_bytes &&
                             std::is_default_constructible_v<T> && std::is_copy_assignable_v<T> &&
                             (is_random_access<Its> && ...)>;

template <class Terms, class T, class Op>
T fold_to_host(const routed_policy& policy, std::size_t count, const Terms& terms, const T& init,
               const Op& op) {
  if (count != 0)
    return detail::reduce_to_host(gpucontainers_stream_of(policy), count,
                                  fold<Terms, T, accurate<T, Op>>{terms, init, op});
  policy.stream().synchronize();
  return init;
}

template <class It, class T, class Op = cuda::std::plus<T>, if_reducible<T, It> = 0>
T reduce(const routed_policy& policy, It first, It last, T init, Op op = {}) {
  return overloads::fold_to_host(policy, detail::length_between(first, last),
                                 plain_terms<kernel_iterator<It>>{detail::for_kernel(first)}, init,
                                 op);
}

template <class It, class T = value_type_of<It>, if_reducible<T, It> = 0>
T reduce(const routed_policy& policy, It first, It last) {
  return overloads::reduce(policy, first, last, T(0));
}

template <class It, class Function, class T, class Op, if_reducible<T, It> = 0>
T transform_reduce(const routed_policy& policy, It first, It last, Function function, T init,
                   Op op) {
  return overloads::fold_to_host(
      policy, detail::length_between(first, last),
      mapped_terms<kernel_iterator<It>, Function>{detail::for_kernel(first), function}, init, op);
}

template <class A, class B, class T, class Add = cuda::std::plus<T>,
          class Multiply = cuda::std::multiplies<T>, if_reducible<T, A, B> = 0>
T inner_product(const routed_policy& policy, A first, A last, B other, T init, Add add = {},
                Multiply multiply = {}) {
  return overloads::fold_to_host(
      policy, detail::length_between(first, last),
      paired_terms<kernel_iterator<A>, kernel_iterator<B>, Multiply>{
          detail::for_kernel(first), detail::for_kernel(other), multiply},
      init, add);
}

template <class It, class Predicate, require<is_random_access<It>> = 0>
difference_of<It> count_if(const routed_policy& policy, It first, It last, Predicate predicate) {
  return overloads::fold_to_host(policy, detail::length_between(first, last),
                                 mapped_terms<kernel_iterator<It>, one_if<Predicate>, true>{
                                     detail::for_kernel(first), {predicate}},
                                 difference_of<It>{}, cuda::std::plus<difference_of<It>>());
}

template <class It, class T, require<is_random_access<It> && !std::is_array_v<T>> = 0>
difference_of<It> count(const routed_policy& policy, It first, It last, const T& value) {
  return overloads::count_if(policy, first, last, is_equal_to<T>{value});
}

enum class extreme : bool { least, greatest };

/// The reduction that finds the first of the least elements, of the greatest, or of both.
template <class It, class Less, extreme... Wanted>
struct extremes {
  struct candidate {
    /// Braces would not call an explicit constructor.
    value_type_of<It> value = value_type_of<It>();
    std::size_t index = 0;
  };
  struct total_type {
    candidate best[sizeof...(Wanted)];
  };
  struct result_type {
    std::size_t first_index;
    std::size_t last_index;
  };
  using storage_type = partial_storage<total_type>;
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>) * sizeof...(Wanted);
  static constexpr bool may_be_costly = !std::is_pointer_v<It> ||
                                        !std::is_scalar_v<value_type_of<It>> ||
                                        !is_less<Less, value_type_of<It>>;
  static constexpr bool reads_packs = is_packable<It>;

  It first;
  mutable Less less;

  [[nodiscard]] __device__ total_type read(std::size_t i) const {
    const candidate only{detail::value_at(first, i), i};
    return {{(static_cast<void>(Wanted), only)...}};
  }
  [[nodiscard]] __device__ It elements() const { return first; }
  [[nodiscard]] __device__ total_type read_pack(const value_type_of<It>* values,
                                                std::size_t start) const {
    const auto best = [&](extreme wanted) {
      auto value = values[0];
      unsigned place = 0;
#pragma unroll
      for (unsigned k = 1; k < pack_length<value_type_of<It>>; ++k) {
        const bool is_beaten =
            wanted == extreme::least ? less(values[k], value) : less(value, values[k]);
        value = is_beaten ? values[k] : value;
        place = is_beaten ? k : place;
      }
      return candidate{value, start + place};
    };
    return {{best(Wanted)...}};
  }
  [[nodiscard]] __device__ total_type combine(const total_type& a, const total_type& b) const {
    unsigned k = 0;
    const auto better = [&](extreme wanted) {
      const bool is_a_first = a.best[k].index < b.best[k].index;
      const candidate earlier = is_a_first ? a.best[k] : b.best[k];
      const candidate later = is_a_first ? b.best[k] : a.best[k];
      ++k;
      const bool is_beaten = wanted == extreme::least ? less(later.value, earlier.value)
                                                      : less(earlier.value, later.value);
      return is_beaten ? later : earlier;
    };
    return {{better(Wanted)...}};
  }
  __device__ static result_type finish(const total_type& all) {
    return {all.best[0].index, all.best[sizeof...(Wanted) - 1].index};
  }
};

template <extreme... Wanted, class It, class Less>
thrust::pair<It, It> find_extremes(const routed_policy& policy, const It& first, const It& last,
                                   const Less& less) {
  const std::size_t count = detail::length_between(first, last);
  if (count == 0) return {last, last};
  const auto found = detail::reduce_to_host(
      gpucontainers_stream_of(policy), count,
      extremes<kernel_iterator<It>, Less, Wanted...>{detail::for_kernel(first), less});
  return {detail::advanced(first, found.first_index), detail::advanced(first, found.last_index)};
}

template <class It, class Less = cuda::std::less<value_type_of<It>>,
          if_reducible<value_type_of<It>, It> = 0>
It min_element(const routed_policy& policy, It first, It last, Less less = {}) {
  return overloads::find_extremes<extreme::least>(policy, first, last, less).first;
}

template <class It, class Less = cuda::std::less<value_type_of<It>>,
          if_reducible<value_type_of<It>, It> = 0>
It max_element(const routed_policy& policy, It first, It last, Less less = {}) {
  return overloads::find_extremes<extreme::greatest>(policy, first, last, less).first;
}

template <class It, class Less = cuda::std::less<value_type_of<It>>,
          if_reducible<value_type_of<It>, It> = 0>
thrust::pair<It, It> minmax_element(const routed_policy& policy, It first, It last,
                                    Less less = {}) {
  return overloads::find_extremes<extreme::least, extreme::greatest>(policy, first, last, less);
}

}  // namespace overloads
GPUCONTAINERS_DETAIL_END
