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

#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/grid/copy_range.hpp>
#include <gpucontainers/detail/grid/staged_source.hpp>
#include <gpucontainers/detail/grid/transform_range.hpp>
#include <gpucontainers/detail/kernels/inherit_overflow.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>

#include <optional>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class From, class To>
void copy_on(const std::optional<queue>& named, From& from, To& to) {
  check_writable<iterator_of<To>>();
  const std::size_t count = detail::matching_length(from, to);
  if (count == 0) return;
  using source = iterator_of<From>;
  using target = iterator_of<To>;
  const bool shares_cells =
      detail::check_overlap(detail::first_of(from), detail::first_of(to), count);
  // The same cells under another type, or behind an adaptor, are converted where they are.
  if (shares_cells && cover_of<source>::is_known && cover_of<target>::is_known &&
      std::is_same_v<range_value<From>, range_value<To>>) {
    return;
  }
  const queue on = named.value_or(detail::queue_for(detail::first_of(to), detail::first_of(from)));
  const auto copy_from = [&](const auto& first) {
    detail::copy_range(on, count, first, detail::first_of(to));
  };
  if (!shares_cells || !is_detected<zipped_of, target>) {
    detail::with_stable_sources(on, count, detail::first_of(to), copy_from, detail::first_of(from));
  } else if constexpr (is_detected<zipped_of, target>) {
    // The members of a zip are assigned in turn, and one may be another's source.
    copy_from(staged_source<source>(on, detail::first_of(from), count).begin());
  }
  detail::inherit_overflow(on, to, from);
}

template <class T>
struct repeated_value {
  static constexpr std::size_t read_bytes = sizeof(T);

  T value;

  GPUCONTAINERS_DETAIL_KERNEL_CODE T operator()(std::size_t /*index*/) const { return value; }
};

template <class To>
void fill_on(const std::optional<queue>& named, To& to, const range_value<To>& value) {
  using T = range_value<To>;
  check_writable<iterator_of<To>>();
  const auto first = detail::first_of(to);
  if constexpr (is_bounded<To> && has_kernels && sizeof(T) <= threshold::kernel_value_bytes) {
    if constexpr (has_bounded_state<To>) {
      if (to.capacity() == 0) return;
    }
    const queue on = named.value_or(detail::queue_for(first));
    const auto work = [&] {
      detail::check_reach_of(first);
      detail::write_below(
          on, detail::count_of(to), repeated_value<T>{value},
          range_output<kernel_iterator<iterator_of<To>>>{detail::for_kernel(first)});
    };
    detail::run_call(on, work, first);
  } else {
    // With no kernel to read a bounded vector's size, its spare places are filled too.
    std::size_t count = 0;
    if constexpr (has_bounded_state<To>) {
      count = to.capacity();
    } else {
      count = detail::length_of(to);
    }
    if (count != 0)
      detail::fill_range(named.value_or(detail::queue_for(first)), count, first, value);
  }
}

/// A source with no end, as a range of `count` elements.
template <class Source>
decltype(auto) as_range(Source& source, [[maybe_unused]] std::size_t count) {
  if constexpr (is_endless<Source>) {
    return iterator_range(source, count);
  } else {
    return source;
  }
}

template <class Op, class To, class... From>
void transform_on(const std::optional<queue>& named, const Op& op, To& to, From&... from) {
  check_writable<iterator_of<To>>();
  takes_elements<Op, From...>::explain();
  const std::size_t count = (detail::matching_length(from, to), ...);
  if constexpr (sizeof...(From) == 2) detail::matching_length(from...);
  if (count == 0) return;
  (detail::check_overlap(detail::first_of(from), detail::first_of(to), count), ...);
  const queue on =
      named.value_or(detail::queue_for(detail::first_of(to), detail::first_of(from)...));
  if constexpr (takes_elements<Op, From...>::value) {
    const auto transform_from = [&](const auto&... firsts) {
      detail::transform_range(on, count, op, detail::first_of(to), firsts...);
    };
    detail::with_stable_sources(on, count, detail::first_of(to), transform_from,
                                detail::first_of(from)...);
  }
  (detail::inherit_overflow(on, to, from), ...);
}

template <class Op, class To, class A, class B>
void transform_both_on(const std::optional<queue>& named, const Op& op, To& to, A& a, B& b) {
  const std::size_t count = is_endless<A> || is_endless<B> ? detail::length_of(to) : 0;
  auto&& left = detail::as_range(a, count);
  auto&& right = detail::as_range(b, count);
  detail::transform_on(named, op, to, left, right);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD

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
    detail::copy_on(queue::ordered_on(stream), from, to);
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
    detail::fill_on(queue::ordered_on(stream), to, value);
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
    detail::transform_on(queue::ordered_on(stream), op, to, from);
  }
  template <class A, class B, class To, class Op, if_sources<A, B> = nullptr,
            if_ranges<To> = nullptr>
  void operator()(A&& a, B&& b, To&& to, Op op) const {
    detail::transform_both_on({}, op, to, a, b);
  }
  template <class A, class B, class To, class Op, if_sources<A, B> = nullptr,
            if_ranges<To> = nullptr>
  void operator()(stream_ref stream, A&& a, B&& b, To&& to, Op op) const {
    detail::transform_both_on(queue::ordered_on(stream), op, to, a, b);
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
