// Reducing each row, or each column, of a matrix, of ragged rows, or of a view of either.
//
// Each takes an optional stream in front and is ordered like `copy`, so with a stream-ordered
// destination none waits. The destination is any range that a kernel can write. A total starts from
// `init`, or from zero, and has the type that `op` returns until it is written. `op` must be
// associative and commutative; a floating-point result is the same on every run.
//
// They need nvcc or the host back end. Each throws `std::invalid_argument` for a destination of the
// wrong size, and `cuda_error` and `out_of_memory`.
#pragma once

#include <gpucontainers/detail/grid/grid_view.hpp>
#include <gpucontainers/detail/grid/line_reduction.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_reduction.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>

#include <cstddef>
#include <cuda/std/functional>
#include <functional>
#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// Whether a destination of `count` elements may lie between the first cell and the last.
template <class Cell, class To>
bool may_lie_among(const strided_lines<Cell>& lines, const To& to, std::size_t count) {
  if constexpr (is_regional<To>) {
    const auto address_at = [&](std::size_t index) -> const void* {
      return layout_of<To>::address(detail::advanced(to, index));
    };
    const void* const last = detail::add_bytes(
        lines.first, (lines.count - 1) * lines.line_stride + lines.length * lines.cell_stride);
    return std::less<>()(address_at(0), last) && !std::less<>()(address_at(count - 1), lines.first);
  } else {
    return true;
  }
}

template <class From, class To, class T = range_value<To>>
void check_totals(To& to, std::size_t count, const char* lines) {
  check_writable<iterator_of<To>>();
  static_assert(is_kernel_readable<From> && is_kernel_readable<iterator_of<To>> && is_bytewise<T>,
                "gpucontainers: reduce_rows and reduce_cols need a matrix and a destination that "
                "a kernel can reach, and a trivially copyable total");
  check_total<T>();
  if (detail::length_of(to) == count) return;
  detail::throw_error<std::invalid_argument>(
      "there are %zu %s but the destination has %zu elements", count, lines, detail::length_of(to));
}

/// `Axis` is 0 for a total of each row, and 1 for one of each column.
template <int Axis>
struct reduce_lines_call {
  template <bool Fits>
  static void explain() {
    static_assert(Fits,
                  "gpucontainers: write ([stream,] grid, to [, init, op]), with a matrix or its "
                  "view and a range for the totals; reduce_rows takes ragged rows too");
  }

  template <class Grid, class To, class Init, class Op>
  static takes_two<Op, range_value<To>> demand(Grid&, To&, const Init&, const Op&);

  template <class Grid, class To, class T = range_value<To>, class Op = cuda::std::plus<T>,
            require_per_compiler<rank_of<iterator_of<Grid>> == 2> = nullptr>
  static void run(const named_stream& named, Grid& grid, To& to, const range_value<To>& init = {},
                  const Op& op = {}) {
    const auto cells = detail::as_view(grid);
    const std::size_t count = cells.extent(Axis);
    detail::check_totals<iterator_of<Grid>>(to, count, Axis == 0 ? "rows" : "columns");
    if (count == 0) return;
    const auto work = [&](const bound_stream& on, const auto& /*first*/) {
      const strided_lines<range_value<Grid>> lines{cells.begin().base().kernel_address(), count,
                                                   cells.extent(1 - Axis), cells.stride(Axis),
                                                   cells.stride(1 - Axis)};
      const auto first = detail::for_kernel(detail::first_of(to));
      detail::reduce_lines(on, lines, first, init, op, detail::may_lie_among(lines, first, count));
    };
    detail::run_over_sources(named, detail::first_of(to), count, work, cells.begin());
  }

  template <class Rows, class To, class T = range_value<To>, class Op = cuda::std::plus<T>,
            class View = ragged_view_of<Rows>,
            require_per_compiler<Axis == 0 && is_range<To>> = nullptr>
  static void run(const named_stream& named, Rows& ragged, To& to, const range_value<To>& init = {},
                  const Op& op = {}) {
    const View view = ragged;
    const std::size_t rows = view.rows();
    const std::size_t count = view.values().size();
    detail::check_totals<decltype(view.values().begin())>(to, rows, "rows");
    // Its size has been waited for, so the rows' fault can be thrown too.
    if constexpr (is_bounded<To>) gpucontainers_check_damage(view, {});
    if (rows == 0) return;
    const auto work = [&](const bound_stream& on, const auto* values, const auto* offsets) {
      using cell = remove_cvref_t<decltype(*values)>;
      const auto first = detail::for_kernel(detail::first_of(to));
      if (!detail::may_lie_among(strided_lines<cell>{values, 1, count, 0, sizeof(cell)}, first,
                                 rows)) {
        return detail::reduce_ragged(on, values, count, offsets, rows, first, init, op);
      }
      const device_scratch<T> totals(on, rows);
      detail::reduce_ragged(on, values, count, offsets, rows, totals.get(), init, op);
      detail::launch_transform(on, rows, pass_on{}, first, totals.get());
    };
    detail::run_over_sources(named, detail::first_of(to), count, work, view.values().begin(),
                             view.offsets().begin());
  }
};

}  // namespace detail

/// `reduce_rows([stream,] grid, to [, init, op])`: `to[r]` is the total of row `r`. It takes ragged
/// rows too.
inline constexpr detail::with_optional_stream<detail::reduce_lines_call<0>> reduce_rows{
    "gc::reduce_rows"};

/// `reduce_cols([stream,] grid, to [, init, op])`: `to[c]` is the total of column `c`.
inline constexpr detail::with_optional_stream<detail::reduce_lines_call<1>> reduce_cols{
    "gc::reduce_cols"};

GPUCONTAINERS_NAMESPACE_END
