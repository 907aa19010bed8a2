// Comparing and printing matrices, volumes and their views.
#pragma once

#include <algorithm>
#include <gpucontainers/container/basic_grid.hpp>
#include <ostream>
#include <string>

namespace gpucontainers {
namespace detail {

template <class A, class B>
using if_same_rank = require<grid_rank<A>::value == grid_rank<B>::value>;

}  // namespace detail

/// Whether the shapes and the cells are equal; padding does not count. Waits for both streams.
/// Throws `cuda_error`.
template <class A, class B, detail::if_same_rank<A, B> = 0, class Build = detail::this_build>
bool operator==(const A& a, const B& b) {
  return detail::have_same_extents(a.begin(), b.begin()) &&
         detail::first_mismatch<Build, detail::are_equal>(a.begin(), b.begin(), a.size()) ==
             a.size();
}

/// Waits and throws as `==` does.
template <class A, class B, detail::if_same_rank<A, B> = 0, class Build = detail::this_build>
bool operator!=(const A& a, const B& b) {
  return !(a == b);
}

/// Prints nested brackets, a row to a line; the stream's width applies to each cell. Waits for the
/// grid's stream. Throws `cuda_error`.
template <class Grid, int Rank = detail::grid_rank<Grid>::value,
          class = decltype(std::declval<std::ostream&>()
                           << std::declval<const typename Grid::value_type&>())>
std::ostream& operator<<(std::ostream& out, const Grid& grid) {
  const detail::box shape = grid.begin().source().shape;
  const std::streamsize width = out.width(0);
  const auto repeat = [&](char mark, int times) {
    out << std::string(static_cast<std::size_t>(times), mark);
  };
  repeat('[', Rank);
  detail::read_on_host(
      grid.begin(), grid.size(), [&](auto cell, std::size_t offset, std::size_t length) {
        for (std::size_t i = offset; i < offset + length; ++i, ++cell) {
          const int ended = static_cast<int>(i % shape.extent[2] == 0) +
                            static_cast<int>(i % (shape.extent[1] * shape.extent[2]) == 0);
          if (i != 0) {
            repeat(']', ended);
            out << ',';
            repeat('\n', ended);
            repeat(' ', ended == 0 ? 1 : Rank - ended);
            repeat('[', ended);
          }
          out.width(width);
          // One-byte integers are pixels more often than letters.
          if constexpr (std::is_integral_v<typename Grid::value_type>) {
            out << +*cell;
          } else {
            out << *cell;
          }
        }
      });
  repeat(']', Rank);
  return out;
}

}  // namespace gpucontainers
