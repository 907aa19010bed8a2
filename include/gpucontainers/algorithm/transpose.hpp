// Transposing a matrix.
#pragma once

#include <gpucontainers/algorithm/range_algorithms.hpp>
#include <gpucontainers/view/grid_view.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace gpucontainers {
namespace detail {

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

/// A block reads a tile by rows and writes it by rows, turning it in shared memory.
template <class Cell, unsigned Tile>
__global__ void __launch_bounds__(threads_per_block)
    transpose_kernel(matrix_view<const Cell> from, matrix_view<Cell> to, divider tiles_down) {
  // The spare column spreads a column of the tile over the banks.
  __shared__ Cell tile[Tile][Tile + 1];
  constexpr unsigned rows_a_step = threads_per_block / Tile;
  const std::size_t top = tiles_down.remainder(blockIdx.x) * Tile;
  const std::size_t left = tiles_down.quotient(blockIdx.x) * Tile;
  const unsigned x = threadIdx.x % Tile;
  const unsigned first_y = threadIdx.x / Tile;
  Cell loaded[Tile / rows_a_step] = {};
#pragma unroll
  for (unsigned i = 0; i < Tile / rows_a_step; ++i) {
    const std::size_t row = top + first_y + std::size_t{i} * rows_a_step;
    if (row < from.rows() && left + x < from.cols()) loaded[i] = from.raw(row, left + x);
  }
#pragma unroll
  for (unsigned i = 0; i < Tile / rows_a_step; ++i) tile[first_y + i * rows_a_step][x] = loaded[i];
  __syncthreads();
#pragma unroll
  for (unsigned i = 0; i < Tile / rows_a_step; ++i) {
    const unsigned y = first_y + i * rows_a_step;
    if (left + y < to.rows() && top + x < to.cols()) to.raw(left + y, top + x) = tile[x][y];
  }
}

template <class T>
void launch_transpose(const queue& on, matrix_view<const T> from, matrix_view<T> to) {
  using cell = bytes_of<T>;
  constexpr unsigned tile = sizeof(T) <= 4 ? 64 : 32;
  const std::size_t down = divide_up(from.rows(), tile);
  launch(
      on, transpose_kernel<cell, tile>, down * divide_up(from.cols(), tile),
      matrix_view<const cell>(reinterpret_cast<const cell*>(from.data().get()), from.rows(),
                              from.cols(), from.pitch()),
      matrix_view<cell>(reinterpret_cast<cell*>(to.data().get()), to.rows(), to.cols(), to.pitch()),
      divider(down));
}

#else

template <class T>
void launch_transpose(const queue& on, matrix_view<const T> from, matrix_view<T> to);

#endif

/// For matrices that do not overlap.
template <class Build, class From, class To>
void transpose_apart(const queue& on, const From& from, const To& to) {
  using T = typename To::value_type;
  if constexpr (Build::has_kernels && !backend::device_is_host && is_bytewise<T> &&
                sizeof(T) <= 32 && runs_on_device<iterator_space<typename From::iterator>> &&
                runs_on_device<iterator_space<typename To::iterator>> &&
                std::is_convertible_v<From, matrix_view<const T>> &&
                std::is_convertible_v<To, matrix_view<T>>) {
    run_call(
        on,
        [&] {
          check_reach_of(from.begin(), to.begin());
          launch_transpose<T>(on, from, to);
        },
        from.begin(), to.begin());
  } else {
    copy_range<Build>(on, to.size(), from.transposed().begin(), to.begin());
  }
}

template <class View>
struct swap_across_diagonal {
  View square;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t cell) const {
    const std::size_t row = cell / square.cols();
    const std::size_t col = cell % square.cols();
    using cuda::std::swap;
    if (row < col) swap(square.raw(row, col), square.raw(col, row));
  }
};

template <class Build, class View>
void transpose_in_place(const queue& on, const View& square) {
  using T = typename View::value_type;
  if constexpr (is_written_on_host<typename View::iterator>) {
    await_operands(on, square.begin());
    using std::swap;
    for (std::size_t row = 0; row < square.rows(); ++row) {
      for (std::size_t col = 0; col < row; ++col) swap(square.raw(row, col), square.raw(col, row));
    }
  } else if constexpr (is_bytewise<T>) {
    run_call(on, [&] {
      const device_scratch<T> spare(on, square.size());
      const matrix_view<T> turned(on.stream(), spare.get(), square.rows(), square.cols(),
                                  square.cols() * sizeof(T));
      transpose_apart<Build>(on, square, turned);
      copy_range<Build>(on, square.size(), turned.begin(), square.begin());
    });
  } else {
    run_call(
        on,
        [&] {
          check_reach_of(square.begin());
          for_each_index(on, square.size(), swap_across_diagonal<View>{square});
        },
        square.begin());
  }
}

template <class Build, class From, class To>
void transpose_on(const std::optional<queue>& named, const From& from, const To& to) {
  check_writable<typename To::iterator>();
  const std::size_t count = matching_length(from.transposed(), to);
  if (count == 0) return;
  const queue on = named.value_or(queue_for(to.begin(), from.begin()));
  const bool is_in_place =
      from.rows() == to.rows() && is_same_range(from.begin(), to.begin(), count);
  const auto turned = from.transposed();
  if (is_in_place) {
    copy_on<Build>(on, from, to);  // Nothing to do, unless the two are of different types.
    transpose_in_place<Build>(on, to);
  } else if (is_same_range(turned.begin(), to.begin(), count)) {
    copy_on<Build>(on, turned, to);
  } else {
    transpose_apart<Build>(on, from, to);
  }
}

struct transpose_function {
  template <class... Matrices>
  using if_matrices = require_per_compiler<((rank_of<iterator_of<Matrices>> == 2) && ...)>;

  template <class From, class To, if_matrices<From, To> = nullptr>
  void operator()(From&& from, To&& to) const {
    transpose_on<this_build>({}, as_view(from), as_view(to));
  }
  template <class From, class To, if_matrices<From, To> = nullptr>
  void operator()(stream_ref stream, From&& from, To&& to) const {
    transpose_on<this_build>(queue::ordered_on(stream), as_view(from), as_view(to));
  }
};

}  // namespace detail

/// `transpose([stream,] from, to)` over matrices and their views; a square one may be both. It is
/// ordered, waits and throws as `copy` does.
inline constexpr detail::transpose_function transpose{};

}  // namespace gpucontainers
