// Copying, filling and transforming whole ranges: their checks, their stream, and their sources.
#pragma once

#include <gpucontainers/detail/core/checked_arguments.hpp>
#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/grid/copy_range.hpp>
#include <gpucontainers/detail/grid/staged_source.hpp>
#include <gpucontainers/detail/grid/transform_range.hpp>
#include <gpucontainers/detail/kernels/inherit_fault.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>

#include <optional>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class From, class To>
void copy_on(const std::optional<bound_stream>& named, From& from, To& to) {
  check_writable<iterator_of<To>>();
  const named_call call("gc::copy");
  [[maybe_unused]] const checked_arguments views(from, to);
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
  const bound_stream on =
      named.value_or(detail::stream_for(detail::first_of(to), detail::first_of(from)));
  if constexpr (iterator_space<target> == memory_space::device) {
    detail::refuse_long_upload<range_value<To>, source>(count);
  } else if constexpr (iterator_space<target> == memory_space::pageable &&
                       iterator_space<source> == memory_space::device) {
    detail::refuse_wait("gc::copy", wait_reason::transfer);
  }
  const auto copy_from = [&](const auto& first) {
    detail::copy_range(on, count, first, detail::first_of(to));
  };
  if (!shares_cells || !is_detected<zipped_of, target>) {
    detail::with_stable_sources(on, count, detail::first_of(to), copy_from, detail::first_of(from));
  } else if constexpr (is_detected<zipped_of, target>) {
    // The members of a zip are assigned in turn, and one may be another's source.
    copy_from(staged_source<source>(on, detail::first_of(from), count).begin());
  }
  detail::inherit_fault(on, to, from);
}

template <class T>
struct repeated_value {
  static constexpr std::size_t read_bytes = sizeof(T);

  T value;

  GPUCONTAINERS_DETAIL_KERNEL_CODE T operator()(std::size_t /*index*/) const { return value; }
};

template <class To>
void fill_on(const std::optional<bound_stream>& named, To& to, const range_value<To>& value) {
  using T = range_value<To>;
  check_writable<iterator_of<To>>();
  const named_call call("gc::fill");
  [[maybe_unused]] const checked_arguments views(to);
  const auto first = detail::first_of(to);
  if constexpr (is_bounded<To> && has_kernels && sizeof(T) <= threshold::kernel_value_bytes) {
    if constexpr (has_bounded_state<To>) {
      if (to.capacity() == 0) return;
    }
    const bound_stream on = named.value_or(detail::stream_for(first));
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
    if (count == 0) return;
    const bound_stream on = named.value_or(detail::stream_for(first));
    detail::fill_range(on, count, first, value);
    detail::inherit_fault(on, to);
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
void transform_on(const std::optional<bound_stream>& named, const Op& op, To& to, From&... from) {
  check_writable<iterator_of<To>>();
  takes_elements<Op, From...>::explain();
  const named_call call("gc::transform");
  [[maybe_unused]] const checked_arguments views(op, to, from...);
  const std::size_t count = (detail::matching_length(from, to), ...);
  if constexpr (sizeof...(From) == 2) detail::matching_length(from...);
  if (count == 0) return;
  (detail::check_overlap(detail::first_of(from), detail::first_of(to), count), ...);
  const bound_stream on =
      named.value_or(detail::stream_for(detail::first_of(to), detail::first_of(from)...));
  if constexpr (takes_elements<Op, From...>::value) {
    const auto transform_from = [&](const auto&... firsts) {
      detail::transform_range(on, count, op, detail::first_of(to), firsts...);
    };
    detail::with_stable_sources(on, count, detail::first_of(to), transform_from,
                                detail::first_of(from)...);
  }
  detail::inherit_fault(on, to, from...);
}

template <class Op, class To, class A, class B>
void transform_both_on(const std::optional<bound_stream>& named, const Op& op, To& to, A& a, B& b) {
  const std::size_t count = is_endless<A> || is_endless<B> ? detail::length_of(to) : 0;
  auto&& left = detail::as_range(a, count);
  auto&& right = detail::as_range(b, count);
  detail::transform_on(named, op, to, left, right);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
