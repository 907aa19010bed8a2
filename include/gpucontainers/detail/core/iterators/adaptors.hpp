// Strided, repeated and tiled ranges. They refer to the range that they were made from.
#pragma once

#include <gpucontainers/detail/core/iterators/divider.hpp>
#include <gpucontainers/detail/core/iterators/indexed_iterator.hpp>
#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>

#include <cstddef>
#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class It>
struct strided_elements {
  using base_iterator = It;

  strided_elements() = default;
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class Step, require<std::is_integral_v<Step>> = 0>
  GPUCONTAINERS_HOST_DEVICE strided_elements(const It& origin, Step stride)
      : first(origin), step(static_cast<std::ptrdiff_t>(stride)) {}
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class Other, require<std::is_convertible_v<Other, It>> = 0>
  GPUCONTAINERS_HOST_DEVICE strided_elements(const strided_elements<Other>& other)
      : first(other.first), step(other.step) {}

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE reference_of<It> operator()(std::ptrdiff_t index) const {
    return *(first + index * step);
  }

  /// Lets iterators made from the two ends of a range be compared. A part of a step counts as one.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE std::ptrdiff_t distance_from(const strided_elements& other) const {
    const std::ptrdiff_t gap = first - other.first;
    if (gap == 0) return 0;
    const std::ptrdiff_t away = (gap > 0) == (step > 0) ? 1 : -1;
    return gap / step + (gap % step != 0 ? away : 0);
  }

  It first{};
  std::ptrdiff_t step = 1;
};

/// Element `index / period`, or with `Cycles` element `index % period`.
template <class It, bool Cycles>
struct periodic_elements {
  using base_iterator = It;

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE reference_of<It> operator()(std::ptrdiff_t index) const {
    const auto at = static_cast<std::size_t>(index);
    return *(first +
             static_cast<std::ptrdiff_t>(Cycles ? period.remainder(at) : period.quotient(at)));
  }

  It first{};
  divider period;
};

template <class Range>
using if_random_access = require<is_random_access<iterator_of<Range>>>;

template <bool Cycles, class Range>
auto periodic(Range& range, std::size_t times) {
  using source = periodic_elements<iterator_of<Range>, Cycles>;
  const std::size_t length = detail::length_of(range);
  return iterator_range(
      indexed_iterator(source{detail::first_for_adaptor(range), divider(Cycles ? length : times)}),
      checked_product(length, times));
}

}  // namespace detail

/// `strided_iterator<It>(first, step)` visits every `step`-th element; `step` may be negative but
/// not zero.
template <class It>
using strided_iterator = detail::indexed_iterator<detail::strided_elements<It>>;

/// Every `step`-th element: from the first, or for a negative step back from the last. Throws
/// `std::invalid_argument` for a step of zero. Never waits.
template <class Range, detail::if_random_access<Range> = 0>
auto strided(Range&& range, std::ptrdiff_t step) {
  if (step == 0) throw std::invalid_argument("gpucontainers: a stride of 0 goes nowhere");
  const std::size_t length = detail::length_of(range);
  const auto first =
      detail::advanced(detail::first_for_adaptor(range), step < 0 && length != 0 ? length - 1 : 0);
  const auto span = step < 0 ? 0 - static_cast<std::size_t>(step) : static_cast<std::size_t>(step);
  return iterator_range(strided_iterator<detail::iterator_of<Range>>(first, step),
                        detail::divide_up(length, span));
}

/// Each element `times` in a row: a a b b. Throws `std::length_error`. Never waits.
template <class Range, detail::if_random_access<Range> = 0>
auto repeated(Range&& range, std::size_t times) {
  return detail::periodic<false>(range, times);
}

/// The whole range `times` in a row: a b a b. Throws `std::length_error`. Never waits.
template <class Range, detail::if_random_access<Range> = 0>
auto tiled(Range&& range, std::size_t times) {
  return detail::periodic<true>(range, times);
}

GPUCONTAINERS_NAMESPACE_END
