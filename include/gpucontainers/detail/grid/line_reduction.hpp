// Reducing each of many strided lines of cells to one value.
#pragma once

#include <gpucontainers/detail/core/iterators/divider.hpp>
#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>
#include <gpucontainers/memory/pitched_ptr.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

#include <cub/util_ptx.cuh>
#endif

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// `count` lines of `length` cells. The strides are in bytes.
template <class Cell>
struct strided_lines {
  const Cell* first;
  std::size_t count;
  std::size_t length;
  std::size_t line_stride;
  std::size_t cell_stride;
};

/// How the cells of each line are dealt out: in turn to `parts` groups of `lanes` threads.
struct line_split {
  std::size_t parts = 1;
  unsigned lanes = 1;
  /// Whether neighbouring threads take neighbouring lines, because those lie side by side.
  bool is_across = false;
};

/// Gives each thread at least one cell, and the device enough threads, with their loads side by
/// side.
template <class Cell>
line_split split_lines(const strided_lines<Cell>& lines) {
  constexpr unsigned warp_size = 32;
  line_split split;
  split.is_across = lines.count > 1 && lines.line_stride < lines.cell_stride;
  if (split.is_across) {
    split.parts = (std::min)(detail::divide_up(threshold::line_threads, lines.count),
                             lines.length / threshold::cells_per_line_thread);
  } else {
    while (split.lanes < warp_size &&
           split.lanes * threshold::cells_per_line_thread < lines.length) {
      split.lanes *= 2;
    }
    if (lines.length > threshold::unsplit_line_cells) {
      split.parts =
          (std::min)(detail::divide_up(4 * threshold::line_threads / warp_size, lines.count),
                     lines.length / (warp_size * threshold::cells_per_line_thread));
    }
  }
  split.parts = std::max<std::size_t>(split.parts, 1);
  return split;
}

/// One line as a reduction.
template <class Cell, class T, class Op>
struct one_line {
  const Cell* first;
  std::size_t stride;
  const accumulator<T, Op>& op;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i) const {
    return op.total_of(*detail::add_bytes(first, i * stride));
  }
  template <class Total>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE Total combine(const Total& a,
                                                               const Total& b) const {
    return static_cast<Total>(op(a, b));
  }
};

/// Writes `op(init, total)` for each line to `to`, or with `partials` a row of totals for each
/// line.
template <class Cell, class To, class T, class Op>
struct reduce_lines_body {
  using partial = typename accumulator<T, Op>::template stored<Cell>;

  strided_lines<Cell> lines;
  line_split split;
  /// By the lines where the threads go across them, and else by the parts.
  divider by_inner;
  partial* partials;
  To to;
  T init;
  accumulator<T, Op> op;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t thread) const {
    const auto lane = static_cast<unsigned>(thread) & (split.lanes - 1);
    const std::size_t group = thread >> lane_bits();
    const std::size_t outer = by_inner.quotient(group);
    const std::size_t inner = group - outer * by_inner.divisor();
    const std::size_t line = split.is_across ? inner : outer;
    const std::size_t part = split.is_across ? outer : inner;
    const auto at = to + static_cast<difference_of<To>>(line);
    if (lines.length == 0) {
      *at = init;
      return;
    }
    const auto total =
        total_of({detail::add_bytes(lines.first, line * lines.line_stride), lines.cell_stride, op},
                 part * split.lanes + lane);
    if (lane != 0) return;
    if (partials != nullptr) {
      partials[line * split.parts + part] = op.template store<Cell>(total);
    } else {
      *at = static_cast<T>(op(init, total));
    }
  }

 private:
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  [[nodiscard]] __device__ int lane_bits() const {
    return __ffs(static_cast<int>(split.lanes)) - 1;
  }

  /// The first lane of each group gets its total.
  [[nodiscard]] __device__ auto total_of(const one_line<Cell, T, Op>& line,
                                         std::size_t start) const {
    using total_type = decltype(line.read(0));
    total_type total = detail::reduce_in_thread<reads_in_flight<sizeof(Cell)>, total_type>(
        start, split.parts * split.lanes, lines.length, [&](std::size_t i) { return line.read(i); },
        [&](const total_type& a, const total_type& b) { return line.combine(a, b); });

    const unsigned first_lane = threadIdx.x % 32 & ~(split.lanes - 1);
    const unsigned members = ~0U >> (32 - split.lanes) << first_lane;
    for (unsigned offset = split.lanes / 2; offset != 0; offset /= 2) {
      const auto last_lane = static_cast<int>(first_lane + split.lanes - 1);
      total = line.combine(
          total, cub::ShuffleDown<32>(total, static_cast<int>(offset), last_lane, members));
    }
    return total;
  }
#else
  static int lane_bits() { return 0; }

  [[nodiscard]] auto total_of(const one_line<Cell, T, Op>& line, std::size_t /*start*/) const {
    return detail::total_by_halves(line, 0, lines.length);
  }
#endif
};

/// Queues `to[line] = op(init, its cells...)`. If `to` may lie among the cells, they are all read
/// before it is written.
template <class Cell, class To, class T, class Op>
void reduce_lines(const bound_stream& on, const strided_lines<Cell>& lines, const To& to,
                  const T& init, const Op& op, bool may_overlap) {
  const line_split split = backend::device_is_host ? line_split{} : detail::split_lines(lines);
  const bool is_last = split.parts == 1 && (!may_overlap || lines.length == 0);
  using partial = typename accumulator<T, Op>::template stored<Cell>;
  const device_scratch<partial> partials(on, is_last ? 0 : lines.count * split.parts);
  detail::for_each_index<1>(
      on, lines.count * split.parts * split.lanes,
      reduce_lines_body<Cell, To, T, Op>{lines,
                                         split,
                                         divider(split.is_across ? lines.count : split.parts),
                                         partials.get(),
                                         to,
                                         init,
                                         {op}});
  if (is_last) return;
  const strided_lines<partial> totals{partials.get(), lines.count, split.parts,
                                      split.parts * sizeof(partial), sizeof(partial)};
  detail::reduce_lines(on, totals, to, init, op, false);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
