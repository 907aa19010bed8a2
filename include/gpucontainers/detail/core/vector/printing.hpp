// Printing containers, views and adaptors.
#pragma once

#include <gpucontainers/detail/core/copies/read_on_host.hpp>
#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>

#include <cstddef>
#include <ostream>
#include <string>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class T>
using print_call = decltype(std::declval<std::ostream&>() << std::declval<const T&>());

template <class T>
using if_printable = require<is_detected<print_call, T>>;

template <class It>
inline constexpr bool is_own_iterator = false;
template <class T, memory_space Space>
inline constexpr bool is_own_iterator<vector_iterator<T, Space>> = true;
template <class Source>
inline constexpr bool is_own_iterator<indexed_iterator<Source>> = true;

/// What goes before cell `index`, which is not the first.
inline std::string separator_before(std::size_t index, std::size_t rows, std::size_t cols,
                                    std::size_t rank) {
  const std::size_t ended =
      std::size_t{index % cols == 0} + std::size_t{index % (rows * cols) == 0};
  return std::string(ended, ']') + ',' + std::string(ended, '\n') +
         std::string(ended == 0 ? 1 : rank - ended, ' ') + std::string(ended, '[');
}

template <class T>
void print_cell(std::ostream& out, const T& cell, std::streamsize width) {
  out.width(width);
  // One-byte integers are pixels more often than letters.
  if constexpr (std::is_integral_v<T>) {
    out << +cell;
  } else {
    out << cell;
  }
}

}  // namespace detail

/// Prints any of our containers, views or adaptors in nested brackets, a row to a line; the
/// stream's width applies to each element. Waits for the range's stream. Throws `cuda_error`.
template <class Range, class It = detail::iterator_of<const Range>,
          detail::require_per_compiler<detail::is_own_iterator<It>> = nullptr,
          detail::if_printable<detail::value_type_of<It>> = 0>
std::ostream& operator<<(std::ostream& out, const Range& range) {
  const std::size_t count = detail::length_of(range);
  std::size_t rows = 1;
  std::size_t cols = count;
  std::size_t rank = 1;
  if constexpr (detail::is_grid_iterator<It>) {
    if (detail::is_whole_grid(range.begin(), count)) {
      rows = range.begin().source().shape.extent[1];
      cols = range.begin().source().shape.extent[2];
      rank = detail::rank_of<It>;
    }
  }
  const std::streamsize width = out.width(0);
  out << std::string(rank, '[');
  detail::read_on_host(range.begin(), count,
                       [&](auto cell, std::size_t offset, std::size_t length) {
                         for (std::size_t i = offset; i < offset + length; ++i, ++cell) {
                           if (i != 0) out << detail::separator_before(i, rows, cols, rank);
                           detail::print_cell<detail::value_type_of<It>>(out, *cell, width);
                         }
                       });
  return out << std::string(rank, ']');
}

GPUCONTAINERS_NAMESPACE_END
