// A kernel that copies between a matrix and a transposed one.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/grid/region.hpp>

#include <cstddef>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// A block reads a tile by rows and writes it by rows, turning it in shared memory. `from` has
/// `rows` dense rows of `cols` cells.
template <class Cell, unsigned Tile>
__global__ void __launch_bounds__(threads_per_block)
    transpose_kernel(char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch,
                     std::size_t rows, std::size_t cols, divider tiles_down) {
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
    if (row < rows && left + x < cols) {
      loaded[i] = reinterpret_cast<const Cell*>(from + row * from_pitch)[left + x];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < Tile / rows_a_step; ++i) tile[first_y + i * rows_a_step][x] = loaded[i];
  __syncthreads();
#pragma unroll
  for (unsigned i = 0; i < Tile / rows_a_step; ++i) {
    const unsigned y = first_y + i * rows_a_step;
    if (left + y < cols && top + x < rows) {
      reinterpret_cast<Cell*>(to + (left + y) * to_pitch)[top + x] = tile[x][y];
    }
  }
}

/// Queues the copy if one region is transposed, the other has dense rows, and a tile is worth it.
template <class Cell>
bool try_transpose(const bound_stream& on, const region& to, const region& from) {
  if constexpr (sizeof(Cell) <= 32) {
    constexpr unsigned tile = sizeof(Cell) <= 4 ? 64 : 32;
    constexpr std::size_t least_extent = 8;
    // The axis along which the source is dense.
    const int along = from.is_transposed() && to.has_dense_rows() ? 1 : 2;
    const std::size_t rows = from.shape.extent[3 - along];
    const std::size_t cols = from.shape.extent[along];
    if ((along == 2 && !(to.is_transposed() && from.has_dense_rows())) || rows < least_extent ||
        cols < least_extent) {
      return false;
    }
    const std::size_t down = divide_up(rows, tile);
    detail::launch(on, transpose_kernel<Cell, tile>, down * divide_up(cols, tile), to.first,
                   to.shape.stride[along], static_cast<const char*>(from.first),
                   from.shape.stride[3 - along], rows, cols, divider(down));
  }
  return sizeof(Cell) <= 32;
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END

#endif
