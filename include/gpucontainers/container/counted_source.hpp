// Turning any pair of iterators into a count and a source.
#pragma once

#include <cstddef>
#include <gpucontainers/container/sources.hpp>
#include <iterator>
#include <stdexcept>
#include <vector>

namespace gpucontainers::detail {

// These make the free functions of <iterator> reachable from our vectors by argument-dependent
// look-up, and let `begin(range)` below find a range's own.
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
inline constexpr bool is_range = is_detected<iterator_of, Range>;

template <class It, class End>
constexpr bool is_measurable() {
  if constexpr (std::is_same_v<It, End> && is_iterator<It>) {
    return is_multi_pass<It>;
  } else {
    return false;
  }
}

template <class It>
std::size_t measure(const It& first, const It& last) {
  if constexpr (is_random_access<It>) {
    const auto length = static_cast<std::ptrdiff_t>(last - first);
    if (length >= 0) return static_cast<std::size_t>(length);
    throw_error<std::length_error>("a range ends %td elements before it begins", -length);
  } else {
    return static_cast<std::size_t>(std::distance(first, last));
  }
}

/// Calls `use(count, source)`. A range that can be walked only once is collected on the host first,
/// so it too goes over in a few copies, and a failure while reading it changes nothing.
template <class Build, class T, class It, class End, class Use>
void with_counted_source(It first, End last, const Use& use) {
  if constexpr (is_measurable<It, End>()) {
    use(measure(first, last), from_iterator<Build, It>{first});
  } else {
    std::vector<T> values;
    for (; first != last; ++first) values.emplace_back(*first);
    with_counted_source<Build, T>(std::make_move_iterator(values.begin()),
                                  std::make_move_iterator(values.end()), use);
  }
}

template <class Build, class T, class Range, class Use>
void with_counted_source(Range& range, const Use& use) {
  with_counted_source<Build, T>(begin(range), end(range), use);
}

}  // namespace gpucontainers::detail
