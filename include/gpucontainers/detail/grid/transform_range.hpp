// Applying a function across ranges, wherever each of them is.
#pragma once

#include <gpucontainers/detail/core/copies/operands.hpp>
#include <gpucontainers/detail/core/copies/write_on_device.hpp>
#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/core/iterators/unwrap.hpp>
#include <gpucontainers/detail/grid/row_kernel.hpp>
#include <gpucontainers/detail/kernels/function_checks.hpp>

#include <cstddef>
#include <cuda/std/tuple>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Whether `Op` wants the members of a zip's element one by one.
template <class Op, class... Elements>
inline constexpr bool takes_members = false;
template <class Op, class Element>
inline constexpr bool takes_members<Op, Element> =
    std::conjunction_v<std::bool_constant<is_detected<tuple_members, Element>>,
                       std::negation<detector<void, call_with, Op, Element>>>;

template <class Op, class To, class... From>
struct transform_each {
  Op op;
  To to;
  cuda::std::tuple<From...> from;

  template <class... Elements>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void apply(std::ptrdiff_t i, Elements&&... elements) const {
    if constexpr (takes_members<Op, decltype(detail::unwrap(elements))...>) {
      *(to + i) =
          detail::argument_for<value_type_of<To>>(unpacking<Op>{op}(detail::unwrap(elements)...));
    } else {
      Op call = op;
      *(to + i) = detail::argument_for<value_type_of<To>>(call(detail::unwrap(elements)...));
    }
  }
  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void at(std::ptrdiff_t i,
                                           std::index_sequence<Index...> /*indices*/) const {
    apply(i, *(cuda::std::get<Index>(from) + i)...);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    at(static_cast<std::ptrdiff_t>(i), std::index_sequence_for<From...>{});
  }
};

template <class It>
inline constexpr bool is_kernel_readable = runs_on_device<iterator_space<It>> ||
                                           (is_generated<It> && is_random_access<It>) ||
                                           (iterator_space<It> == memory_space::pinned &&
                                            is_regional<It>);

template <class T>
constexpr void check_stageable() {
  static_assert(is_bytewise<T>,
                "gpucontainers: host elements that are not trivially copyable cannot take part in "
                "a transform on the device; put them in a device_vector first");
}

/// Calls `use` with an iterator that a kernel can read, after an upload if need be.
template <class It, class Use>
void with_kernel_source(const bound_stream& on, const It& from, std::size_t count, const Use& use) {
  if constexpr (is_kernel_readable<It>) {
    use(detail::for_kernel(from));
  } else {
    using T = value_type_of<It>;
    check_stageable<T>();
    const device_scratch<T> values(on, count);
    if (count != 0)
      detail::write_on_device(on, values.get(), from, count, constructing_writer<T>{});
    use(values.get());
  }
}

template <class Use>
void with_kernel_ranges(const bound_stream& /*on*/, const Use& use) {
  use();
}

template <class Use, class First, class... Rest>
void with_kernel_ranges(const bound_stream& on, const Use& use, const First& first,
                        const Rest&... rest) {
  detail::with_kernel_source(on, first.begin(), first.size(), [&](const auto& ready) {
    detail::with_kernel_ranges(
        on, [&](const auto&... others) { use(ready, others...); }, rest...);
  });
}

template <class Use, class... Its>
void with_kernel_sources(const bound_stream& on, [[maybe_unused]] std::size_t count, const Use& use,
                         const Its&... sources) {
  detail::with_kernel_ranges(on, use, iterator_range(sources, count)...);
}

/// Assigns the values of any range to one that the CPU can write. Waits for the source's streams.
template <class From, class To>
void assign_on_host(const From& from, std::size_t count, To to) {
  using T = value_type_of<To>;
  if constexpr (layout_of<To>::is_contiguous && is_byte_run_of<From, T>) {
    detail::copy_to_pageable(layout_of<To>::address(to), from, count);
  } else if constexpr (layout_of<To>::is_contiguous && layout_of<From>::is_contiguous &&
                       !is_read_in_place<From> && std::is_same_v<value_type_of<From>, T>) {
    detail::assign_to_host(layout_of<To>::address(to), from, count);
  } else {
    detail::read_on_host(from, count, [&](auto values, std::size_t /*offset*/, std::size_t length) {
      for (; length > 0; --length, ++values, ++to) *to = detail::argument_for<T>(*values);
    });
  }
}

template <class To, class... From>
constexpr bool takes_row_kernel() {
  if constexpr (is_regional<To> && (is_regional<From> && ...) && sizeof...(From) > 0) {
    return fits_row_kernel<value_type_of<To>, value_type_of<From>...>;
  } else {
    return false;
  }
}

template <class Op, class To, class... From>
void launch_transform(const bound_stream& on, std::size_t count, const Op& op, const To& to,
                      const From&... from) {
  constexpr bool is_flat = std::is_pointer_v<To> && (std::is_pointer_v<From> && ...);
  if constexpr (takes_row_kernel<To, From...>()) {
    const auto regions = detail::regions_of(count, to, from...);
    if (regions &&
        detail::try_transform_rows<value_type_of<To>, value_type_of<From>...>(on, op, *regions))
      return;
  }
  // Flat ranges always fit the row kernel, which spares compiling a second one.
  if constexpr (!is_flat || !takes_row_kernel<To, From...>()) {
    detail::for_each_index(on, count, transform_each<Op, To, From...>{op, to, {from...}});
  }
}

/// Device memory takes a kernel. Managed memory gets one if the compiler has them.
template <class... Its>
inline constexpr bool transforms_on_device = ((iterator_space<Its> == memory_space::device ||
                                               (iterator_space<Its> == memory_space::managed &&
                                                has_kernels)) ||
                                              ...);

/// `call_with_members` for a function object that may not run on the device.
template <class Op, class Element, std::size_t... Index>
auto call_on_host_with_members(Op& op, const Element& element,
                               std::index_sequence<Index...> /*indices*/) {
  return op(cuda::std::get<Index>(element)...);
}

/// `to[i] = op(from[i]...)` as one call on `on`.
template <class Op, class To, class... From>
void transform_range(const bound_stream& on, std::size_t count, Op op, To to, From... from) {
  using T = value_type_of<To>;
  if constexpr (!transforms_on_device<To, From...>) {
    detail::wait_for_operands(on, to, detail::only_read(from)...);
    for (; count > 0; --count, ++to, (++from, ...)) {
      if constexpr (takes_members<Op, decltype(*from)...>) {
        *to = detail::argument_for<T>(
            detail::call_on_host_with_members(op, *from..., tuple_members<decltype(*from)>()...));
      } else {
        *to = detail::argument_for<T>(op(*from...));
      }
    }
  } else {
    if constexpr (!is_kernel_readable<To>)
      detail::refuse_wait("gc::transform", wait_reason::transfer);
    (detail::refuse_long_upload<value_type_of<From>, From>(count), ...);
    const auto write = [&](const auto& target) {
      detail::with_kernel_sources(
          on, count,
          [&](const auto&... sources) {
            detail::launch_transform(on, count, op, target, sources...);
          },
          from...);
    };
    const auto work = [&] {
      detail::check_reach_of(to, from...);
      if constexpr (is_kernel_readable<To>) {
        write(detail::for_kernel(to));
      } else {
        check_stageable<T>();
        backend::refuse_capture(on.handle, "a transform into pageable memory");
        const device_scratch<T> results(on, count);
        write(results.get());
        detail::assign_on_host(vector_iterator<T, memory_space::device>(results.get(), on), count,
                               to);
      }
    };
    detail::run_call(on, work, to, detail::only_read(from)...);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
