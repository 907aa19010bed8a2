// Reducing each row, or each column, of a matrix or a view of one.
//
// Each takes an optional stream in front and is ordered like `copy`, so with a stream-ordered
// destination none waits. The destination is any range that a kernel can write. A total has its
// type and starts from `init`, or from zero. `op` must be associative and commutative; a
// floating-point result is the same on every run.
//
// They need nvcc or the host back end. Each throws `std::invalid_argument` for a destination of the
// wrong size, and `cuda_error` and `out_of_memory`.
#pragma once

#include <gpucontainers/algorithm/detail/device_call.hpp>
#include <gpucontainers/algorithm/detail/line_reduction.hpp>
#include <gpucontainers/view/grid_view.hpp>

#include <cstddef>
#include <cuda/std/functional>
#include <functional>
#include <stdexcept>

namespace gpucontainers {
namespace detail {

/// Whether a destination of `count` elements may lie between the first cell and the last.
template <class Cell, class To>
bool may_lie_among(const strided_lines<Cell>& lines, const To& to, std::size_t count) {
  if constexpr (is_regional<To>) {
    const auto address_at = [&](std::size_t index) -> const void* {
      return layout_of<To>::address(advanced(to, index));
    };
    const void* const last = add_bytes(
        lines.first, (lines.count - 1) * lines.line_stride + lines.length * lines.cell_stride);
    return std::less<>()(address_at(0), last) && !std::less<>()(address_at(count - 1), lines.first);
  } else {
    return true;
  }
}

/// `Axis` is 0 for a total of each row, and 1 for one of each column.
template <int Axis>
struct reduce_lines_call {
  template <class Grid, class To, class T = value_type_of<iterator_of<To>>,
            class Op = cuda::std::plus<T>, require<rank_of<iterator_of<Grid>> == 2> = 0>
  static void run(const named_queue& named, Grid& grid, To& to,
                  const value_type_of<iterator_of<To>>& init = {}, const Op& op = {}) {
    check_writable<iterator_of<To>>();
    static_assert(is_kernel_readable<iterator_of<Grid>> && is_kernel_readable<iterator_of<To>> &&
                      is_bytewise<T>,
                  "gpucontainers: reduce_rows and reduce_cols need a matrix and a destination that "
                  "a kernel can reach, and a trivially copyable total");
    check_total<T>();
    const auto cells = as_view(grid);
    const std::size_t count = cells.extent(Axis);
    if (length_of(to) != count) {
      throw_error<std::invalid_argument>("there are %zu %s but the destination has %zu elements",
                                         count, Axis == 0 ? "rows" : "columns", length_of(to));
    }
    if (count == 0) return;
    const auto work = [&](const queue& on, const auto& /*first*/) {
      const strided_lines<value_type_of<iterator_of<Grid>>> lines{
          cells.begin().base().kernel_address(), count, cells.extent(1 - Axis), cells.stride(Axis),
          cells.stride(1 - Axis)};
      const auto first = for_kernel(begin(to));
      reduce_lines(on, lines, first, init, op, may_lie_among(lines, first, count));
    };
    run_over_sources(named, begin(to), {count}, work, cells.begin());
  }
};

}  // namespace detail

/// `reduce_rows([stream,] grid, to [, init, op])`: `to[r]` is the total of row `r`.
inline constexpr detail::with_optional_stream<detail::reduce_lines_call<0>> reduce_rows{};

/// `reduce_cols([stream,] grid, to [, init, op])`: `to[c]` is the total of column `c`.
inline constexpr detail::with_optional_stream<detail::reduce_lines_call<1>> reduce_cols{};

}  // namespace gpucontainers
