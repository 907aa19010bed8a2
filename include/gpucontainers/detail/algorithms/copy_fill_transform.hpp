// `copy`, `fill` and `transform` over containers, views and standard ranges, in any memory.
//
// With a stream, a call is queued on it. Without one it goes on the destination's, and blocks if
// the destination has none. It is ordered both ways with every container that it touches. Pageable
// memory has been read or written when it returns, and work that only the CPU can do waits first.
//
// Each throws `std::invalid_argument` if the sizes or shapes differ or the ranges partly overlap,
// and `cuda_error` and `out_of_memory`. A source that may overlap the destination behind an adaptor
// such as a permutation is copied first. They are objects so that argument-dependent look-up never
// offers them in place of Thrust's.
#pragma once

#include <gpucontainers/detail/grid/range_calls.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// Catches a call that is written as Thrust's would be.
struct takes_ranges {
  template <class It, class... Rest, require<is_iterator<It>> = 0>
  void operator()(const It& /*first*/, const It& /*last*/, const Rest&... /*rest*/) const {
    explain<It>();
  }
  template <class It, class... Rest, require<is_iterator<It>> = 0>
  void operator()(stream_ref /*stream*/, const It& /*first*/, const It& /*last*/,
                  const Rest&... /*rest*/) const {
    explain<It>();
  }

 private:
  template <class It>
  static void explain() {
    static_assert(
        !is_iterator<It>,
        "gpucontainers: copy, fill and transform take whole ranges, as in gc::copy(v, w); for a "
        "part pass v.view().subspan(offset, count), or for iterators call Thrust's");
  }
};

struct copy_function : takes_ranges {
  using takes_ranges::operator();
  template <class From, class To, if_ranges<From, To> = nullptr>
  void operator()(From&& from, To&& to) const {
    detail::copy_on({}, from, to);
  }
  template <class From, class To, if_ranges<From, To> = nullptr>
  void operator()(stream_ref stream, From&& from, To&& to) const {
    detail::copy_on(bound_stream::ordered_on(stream), from, to);
  }
};

struct fill_function : takes_ranges {
  using takes_ranges::operator();
  template <class To, if_ranges<To> = nullptr>
  void operator()(To&& to, const range_value<To>& value) const {
    detail::fill_on({}, to, value);
  }
  template <class To, if_ranges<To> = nullptr>
  void operator()(stream_ref stream, To&& to, const range_value<To>& value) const {
    detail::fill_on(bound_stream::ordered_on(stream), to, value);
  }
  template <class To, class Stream, class T = range_value<To>,
            class Error = if_misplaced_stream<T, T, Stream>>
  void operator()(To&& to, Stream&& stream) const = delete;
  template <class To, class Value, class Stream, class T = range_value<To>,
            class Error = if_misplaced_stream<T, bool, Stream>>
  void operator()(To&& to, Value&& value, Stream&& stream) const = delete;
};

struct transform_function : takes_ranges {
  using takes_ranges::operator();
  template <class From, class To, class Op, if_ranges<From, To> = nullptr>
  void operator()(From&& from, To&& to, Op op) const {
    detail::transform_on({}, op, to, from);
  }
  template <class From, class To, class Op, if_ranges<From, To> = nullptr>
  void operator()(stream_ref stream, From&& from, To&& to, Op op) const {
    detail::transform_on(bound_stream::ordered_on(stream), op, to, from);
  }
  template <class A, class B, class To, class Op, if_sources<A, B> = nullptr,
            if_ranges<To> = nullptr>
  void operator()(A&& a, B&& b, To&& to, Op op) const {
    detail::transform_both_on({}, op, to, a, b);
  }
  template <class A, class B, class To, class Op, if_sources<A, B> = nullptr,
            if_ranges<To> = nullptr>
  void operator()(stream_ref stream, A&& a, B&& b, To&& to, Op op) const {
    detail::transform_both_on(bound_stream::ordered_on(stream), op, to, a, b);
  }
};

}  // namespace detail

/// `copy([stream,] from, to)`.
inline constexpr detail::copy_function copy{};

/// `fill([stream,] to, value)`. It does not fetch the size of a bounded vector.
inline constexpr detail::fill_function fill{};

/// `transform([stream,] from, to, op)` and `transform([stream,] a, b, to, op)`. `op` runs on the
/// device if any range is in device memory, or in managed memory under nvcc; else on the host. The
/// destination may be the very same range as a source. `op` takes the elements of a `zip` or a
/// `soa_vector` as a tuple or one by one, and one of `a` and `b` may be a constant or counting
/// iterator.
inline constexpr detail::transform_function transform{};

GPUCONTAINERS_NAMESPACE_END
