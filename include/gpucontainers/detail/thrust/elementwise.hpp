// Thrust's `fill` and `transform` of elements so small that one for each thread wastes bandwidth:
// see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/copies/fill_bytes.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#include <cstddef>
#include <cstdint>
#include <cuda/std/tuple>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class T, class = void>
inline constexpr bool is_small_number = false;
template <class T>
inline constexpr bool is_small_number<T, std::enable_if_t<std::is_arithmetic_v<T>>> = sizeof(T) <=
                                                                                      2;

template <class It>
inline constexpr bool is_device_run =
    layout_of<It>::is_contiguous&& iterator_space<It> == memory_space::device;
template <class T>
inline constexpr bool is_device_run<T*> = !std::is_volatile_v<T>;

template <class... Its>
using if_small_numbers =
    require<((is_device_run<Its> && is_small_number<value_type_of<Its>>)&&...)>;

/// The CPU converts the value, so it must be one that converts the same way on the GPU.
template <class It, class Size, class T, if_small_numbers<It> = 0,
          require<std::is_integral_v<T> && std::is_integral_v<Size>> = 0>
It fill_n(const routed_policy& policy, It first, Size count, const T& value) {
  if (count < 1) return first;
  if constexpr (std::is_pointer_v<It>) {
    // Some GPUs let a kernel write pageable memory, which a memset cannot.
    if (backend::is_pageable(first))
      return fill_n_algorithm::run(detail::left_to_thrust(policy), first, count, value);
  }
  const bound_stream on = gpucontainers_stream_of(policy);
  const auto length = static_cast<std::size_t>(count);
  detail::run_call(on, [&] {
    detail::fill_values(on, layout_of<It>::address(first), static_cast<value_type_of<It>>(value),
                        length);
  });
  return detail::advanced(first, length);
}

template <class It, class T, if_small_numbers<It> = 0, require<std::is_integral_v<T>> = 0>
void fill(const routed_policy& policy, It first, It last, const T& value) {
  overloads::fill_n(policy, first, last - first, value);
}

/// Each thread stores one aligned pack. Unlike the row kernel it hands `op` the elements where they
/// are, since under Thrust an operator may use their addresses.
template <class Op, class Out, class... In>
struct transform_packs {
  struct alignas(threshold::transform_pack_bytes) pack {
    Out values[threshold::transform_pack_bytes / sizeof(Out)];
  };
  static constexpr std::size_t length = sizeof(pack) / sizeof(Out);
  /// Fewer elements get a thread each.
  static constexpr std::size_t spread_count = length * threshold::filling_threads;

  mutable Op op;
  Out* to;
  cuda::std::tuple<In*...> from;
  std::size_t count;
  /// How many elements of the first pack lie before `to`.
  std::size_t skipped;

  [[nodiscard]] __device__ Out at(std::size_t i) const {
    return cuda::std::apply([&](In*... each) { return static_cast<Out>(op(each[i]...)); }, from);
  }

  __device__ void operator()(std::size_t number) const {
    if (count < spread_count) {
      to[number] = at(number);
      return;
    }
    const std::size_t first = number * length - skipped;
    if (first < count && length <= count - first) {
      pack results;
      for (std::size_t k = 0; k < length; ++k) results.values[k] = at(first + k);
      *reinterpret_cast<pack*>(to + first) = results;
    } else {
#pragma unroll 1
      for (std::size_t i = first; i != first + length; ++i) {
        if (i < count) to[i] = at(i);
      }
    }
  }
};

template <class Op, class Out, class... In>
void transform_in_packs(const bound_stream& on, std::size_t count, const Op& op, Out* to,
                        In*... from) {
  if (count == 0) return;
  using body = transform_packs<Op, Out, In...>;
  const std::size_t skipped = reinterpret_cast<std::uintptr_t>(to) / sizeof(Out) % body::length;
  const std::size_t threads =
      count < body::spread_count ? count : detail::divide_up(skipped + count, body::length);
  detail::run_call(on, [&] {
    detail::for_each_index<1>(on, threads, body{op, to, {from...}, count, skipped});
  });
}

template <class It, class To, class Op, if_small_numbers<It, To> = 0>
To transform(const routed_policy& policy, It first, It last, To to, Op op) {
  const std::size_t count = detail::length_between(first, last);
  overloads::transform_in_packs(gpucontainers_stream_of(policy), count, op,
                                layout_of<To>::address(to), layout_of<It>::address(first));
  return detail::advanced(to, count);
}

template <class A, class B, class To, class Op, if_small_numbers<A, B, To> = 0>
To transform(const routed_policy& policy, A first, A last, B other, To to, Op op) {
  const std::size_t count = detail::length_between(first, last);
  overloads::transform_in_packs(gpucontainers_stream_of(policy), count, op,
                                layout_of<To>::address(to), layout_of<A>::address(first),
                                layout_of<B>::address(other));
  return detail::advanced(to, count);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace overloads
GPUCONTAINERS_DETAIL_END
