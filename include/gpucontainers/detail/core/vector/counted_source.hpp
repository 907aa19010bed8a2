// Turning any pair of iterators into a count and a source.
#pragma once

#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/core/vector/sources.hpp>

#include <cstddef>
#include <iterator>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class It, class End>
constexpr bool is_measurable() {
  if constexpr (std::is_same_v<It, End> && is_iterator<It>) {
    return is_multi_pass<It>;
  } else {
    return false;
  }
}

/// Calls `use(count, source)`. A range that can be walked only once is collected on the host first,
/// so it too goes over in a few copies, and a failure while reading it changes nothing.
template <class T, class It, class End, class Use>
void with_counted_source(It first, End last, const Use& use) {
  if constexpr (is_measurable<It, End>()) {
    use(detail::measure(first, last), from_iterator<It>{first});
  } else {
    std::vector<T> values;
    for (; first != last; ++first) values.emplace_back(*first);
    detail::with_counted_source<T>(std::make_move_iterator(values.begin()),
                                   std::make_move_iterator(values.end()), use);
  }
}

template <class T, class Range, class Use>
void with_counted_source(Range& range, const Use& use) {
  detail::check_complete(range);
  detail::with_counted_source<T>(detail::first_of(range), detail::last_of(range), use);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
