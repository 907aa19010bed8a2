// `copy`, `fill` and `transform` over containers, views and standard ranges, in any memory.
//
// With a stream, a call is queued on it. Without one it goes on the destination's, and blocks if
// the destination has none. It is ordered both ways with every container that it touches. Pageable
// memory has been read or written when it returns, and work that only the CPU can do waits first.
//
// Each throws `std::invalid_argument` if the sizes or shapes differ or the ranges partly overlap,
// and `cuda_error` and `out_of_memory`. They are objects so that argument-dependent look-up never
// offers them in place of Thrust's.
#pragma once

#include <gpucontainers/detail/grid/copy_range.hpp>
#include <gpucontainers/detail/grid/overlap.hpp>
#include <gpucontainers/detail/grid/transform_range.hpp>
#include <gpucontainers/detail/kernels/inherit_overflow.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>

#include <optional>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class From, class To>
void copy_on(const std::optional<queue>& named, From& from, To& to) {
  check_writable<iterator_of<To>>();
  const std::size_t count = matching_length(from, to);
  // The same cells under another type are converted where they are.
  constexpr bool is_same_type =
      std::is_same_v<value_type_of<iterator_of<From>>, value_type_of<iterator_of<To>>>;
  if (count == 0 || (is_same_range(first_of(from), first_of(to), count) && is_same_type)) return;
  const queue on = named.value_or(queue_for(first_of(to), first_of(from)));
  copy_range(on, count, first_of(from), first_of(to));
  inherit_overflow(on, to, from);
}

template <class To>
void fill_on(const std::optional<queue>& named, To& to,
             const value_type_of<iterator_of<To>>& value) {
  check_writable<iterator_of<To>>();
  const std::size_t count = length_of(to);
  if (count != 0) fill_range(named.value_or(queue_for(first_of(to))), count, first_of(to), value);
}

template <class Op, class To, class... From>
void transform_on(const std::optional<queue>& named, const Op& op, To& to, From&... from) {
  check_writable<iterator_of<To>>();
  const std::size_t count = (matching_length(from, to), ...);
  if constexpr (sizeof...(From) == 2) matching_length(from...);
  if (count == 0) return;
  (is_same_range(first_of(from), first_of(to), count), ...);
  const queue on = named.value_or(queue_for(first_of(to), first_of(from)...));
  transform_range(on, count, op, first_of(to), first_of(from)...);
  (inherit_overflow(on, to, from), ...);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD

struct copy_function {
  template <class From, class To, if_ranges<From, To> = nullptr>
  void operator()(From&& from, To&& to) const {
    copy_on({}, from, to);
  }
  template <class From, class To, if_ranges<From, To> = nullptr>
  void operator()(stream_ref stream, From&& from, To&& to) const {
    copy_on(queue::ordered_on(stream), from, to);
  }
};

struct fill_function {
  template <class To, if_ranges<To> = nullptr>
  void operator()(To&& to, const value_type_of<iterator_of<To>>& value) const {
    fill_on({}, to, value);
  }
  template <class To, if_ranges<To> = nullptr>
  void operator()(stream_ref stream, To&& to, const value_type_of<iterator_of<To>>& value) const {
    fill_on(queue::ordered_on(stream), to, value);
  }
  template <class To, class Stream, class T = value_type_of<iterator_of<To>>,
            class Error = if_misplaced_stream<T, T, Stream>>
  void operator()(To&& to, Stream&& stream) const = delete;
  template <class To, class Value, class Stream, class T = value_type_of<iterator_of<To>>,
            class Error = if_misplaced_stream<T, bool, Stream>>
  void operator()(To&& to, Value&& value, Stream&& stream) const = delete;
};

struct transform_function {
  template <class From, class To, class Op, if_ranges<From, To> = nullptr>
  void operator()(From&& from, To&& to, Op op) const {
    transform_on({}, op, to, from);
  }
  template <class From, class To, class Op, if_ranges<From, To> = nullptr>
  void operator()(stream_ref stream, From&& from, To&& to, Op op) const {
    transform_on(queue::ordered_on(stream), op, to, from);
  }
  template <class A, class B, class To, class Op, if_ranges<A, B, To> = nullptr>
  void operator()(A&& a, B&& b, To&& to, Op op) const {
    transform_on({}, op, to, a, b);
  }
  template <class A, class B, class To, class Op, if_ranges<A, B, To> = nullptr>
  void operator()(stream_ref stream, A&& a, B&& b, To&& to, Op op) const {
    transform_on(queue::ordered_on(stream), op, to, a, b);
  }
};

}  // namespace detail

/// `copy([stream,] from, to)`.
inline constexpr detail::copy_function copy{};

/// `fill([stream,] to, value)`.
inline constexpr detail::fill_function fill{};

/// `transform([stream,] from, to, op)` and `transform([stream,] a, b, to, op)`. `op` runs on the
/// device if any range is in device memory, or in managed memory under nvcc; else on the host. The
/// destination may be the very same range as a source.
inline constexpr detail::transform_function transform{};

GPUCONTAINERS_NAMESPACE_END
