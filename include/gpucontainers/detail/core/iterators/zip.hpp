// Ranges that let one pass do the work of several: `zip` and `indices`.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

struct zip_function {
  template <class... Ranges,
            require<sizeof...(Ranges) != 0 && (is_random_access<iterator_of<Ranges>> && ...)> = 0>
  auto operator()(Ranges&&... ranges) const {
    (check_complete(ranges), ...);
    return iterator_range(thrust::make_zip_iterator(detail::first_of(ranges)...),
                          common_length(ranges...));
  }
};

}  // namespace detail

/// `zip(a, b, ...)`: tuples of the ranges' elements, which it refers to. Throws
/// `std::invalid_argument` for sizes that differ. Waits only to read the size of a bounded vector
/// or its view, and then throws its `append_overflow`.
inline constexpr detail::zip_function zip{};

/// 0, 1, ... up to `count - 1`. Throws `std::length_error` for a count that must have been
/// negative. Never waits.
inline iterator_range<thrust::counting_iterator<std::size_t>> indices(std::size_t count) {
  return {thrust::counting_iterator<std::size_t>(0), detail::checked_bytes<char>(count)};
}

GPUCONTAINERS_NAMESPACE_END
