// The ends and the length of a caller's range.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_operands.hpp>
#include <gpucontainers/detail/core/iterators/iterator_range.hpp>

#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

// These make the free functions of <iterator> reachable from our vectors by argument-dependent
// look-up, and let `begin(range)` in this namespace find a range's own.
using std::begin;
using std::cbegin;
using std::cend;
using std::crbegin;
using std::crend;
using std::end;
using std::rbegin;
using std::rend;

template <class Range>
using iterator_of = decltype(begin(std::declval<Range&>()));

template <class Range>
using range_value = value_type_of<iterator_of<Range>>;

template <class Range>
inline constexpr bool is_range = is_detected<iterator_of, Range>;

/// A source with no end, such as a counting or a constant iterator.
template <class It, class = void>
inline constexpr bool is_endless = false;
template <class It>
inline constexpr bool is_endless<It, std::enable_if_t<is_iterator<remove_cvref_t<It>>>> =
    is_generated<remove_cvref_t<It>>&& is_random_access<remove_cvref_t<It>>;

template <class Range>
using waiting_container =
    std::enable_if_t<Range::space == memory_space::pinned || Range::space == memory_space::managed,
                     typename Range::const_view_type>;

/// Only a container can change its stream.
template <class Range>
using container_member = decltype(&std::remove_const_t<Range>::set_blocking);

template <class Range>
using empty_use_of = decltype(gpucontainers_note_use_if_empty(std::declval<const Range&>()));

/// Tells a `capture` that recorded work depends on the size of `range`, if that is a container.
template <class Range, class It>
void note_size_use([[maybe_unused]] const Range& range, [[maybe_unused]] const It& first) {
  if constexpr (is_detected<container_member, Range> && !backend::device_is_host) {
    if (this_thread().capture == nullptr) return;
    operands_of(first).note_size_use();
    if constexpr (is_detected<empty_use_of, Range>) gpucontainers_note_use_if_empty(range);
  }
}

/// The ends of a range for a library call, which orders its own work. Those of a pinned or managed
/// container would make the CPU wait, and those of its view do not.
template <class Range>
iterator_of<Range> first_of(Range& range) {
  if constexpr (is_detected<waiting_container, Range>) {
    detail::note_size_use(range, range.view().begin());
    return range.view().begin();
  } else {
    if constexpr (is_detected<container_member, Range>) detail::note_size_use(range, begin(range));
    return begin(range);
  }
}

/// A container's view, or a view as it is.
template <class Range>
auto as_view(Range& range) {
  if constexpr (is_detected<view_of, Range>) {
    detail::note_size_use(range, range.view().begin());
    return range.view();
  } else {
    return range;
  }
}

template <class It, require<is_endless<It>> = 0>
std::remove_const_t<It> first_of(It& endless) {
  return endless;
}

template <class T, memory_space Space>
vector_iterator<T, Space> watching_block(const vector_iterator<T, Space>& at) {
  return at.watching(detail::find_block(detail::raw_address(at), true));
}

template <class Source>
indexed_iterator<Source> watching_block(const indexed_iterator<Source>& at) {
  Source source = at.source();
  source.first = detail::watching_block(source.first);
  return indexed_iterator<Source>(source) + at.index();
}

/// `first_of` for an adaptor, which may go to a call or be walked by the CPU. Making it never
/// waits, but the CPU's access to a pinned or managed container through it does.
template <class Range>
auto first_for_adaptor(Range& range) {
  if constexpr (is_detected<waiting_container, Range>) {
    return detail::watching_block(detail::first_of(range));
  } else {
    return detail::first_of(range);
  }
}

template <class Range>
auto last_of(Range& range) {
  if constexpr (is_detected<waiting_container, Range>) {
    return range.view().end();
  } else {
    return end(range);
  }
}

inline std::size_t measure_distance(std::ptrdiff_t length) {
  if (length >= 0) return static_cast<std::size_t>(length);
  throw_error<std::length_error>("a range ends %td elements before it begins", -length);
}

template <class It>
std::size_t measure(const It& first, const It& last) {
  if constexpr (is_random_access<It>) {
    return measure_distance(static_cast<std::ptrdiff_t>(last - first));
  } else {
    return static_cast<std::size_t>(std::distance(first, last));
  }
}

template <class Range>
using fault_check_of = decltype(gpucontainers_check_fault(std::declval<Range&>()));

/// On the host back end a bounded view cannot tell the host from a kernel, and so does not throw
/// its fault itself.
template <class Range>
void check_complete([[maybe_unused]] Range& range) {
  if constexpr (backend::device_is_host && is_detected<fault_check_of, Range>)
    gpucontainers_check_fault(range);
}

template <class Range>
std::size_t length_of(Range& range) {
  detail::check_complete(range);
  if constexpr (std::is_same_v<std::remove_const_t<Range>, iterator_range<iterator_of<Range>>>) {
    // Its ends need not subtract well: those of CCCL 3.5's discard iterator give the wrong sign.
    return measure_distance(static_cast<std::ptrdiff_t>(range.size()));
  } else {
    static_assert(is_multi_pass<iterator_of<Range>>,
                  "gpucontainers: this range can be read only once; put it in a vector first");
    return detail::measure(detail::first_of(range), detail::last_of(range));
  }
}

inline void check_side_by_side(std::size_t length, std::size_t other) {
  if (other == length) return;
  throw_error<std::invalid_argument>("ranges of %zu and %zu elements cannot be read side by side",
                                     length, other);
}

/// The one length of ranges that are read side by side.
template <class First, class... Rest>
std::size_t common_length(First& first, Rest&... rest) {
  const std::size_t length = detail::length_of(first);
  (detail::check_side_by_side(length, detail::length_of(rest)), ...);
  return length;
}

GPUCONTAINERS_DETAIL_END
