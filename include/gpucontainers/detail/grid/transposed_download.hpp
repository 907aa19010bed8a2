// Downloading a transposed view with no kernel: the staging threads turn it round on the host.
#pragma once

#include <gpucontainers/detail/grid/region.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

GPUCONTAINERS_DETAIL_BEGIN

inline constexpr std::size_t host_tile_cells = 16;

/// Writes `lines` dense lines of `length` cells as the first columns of `to`. It goes by tiles, so
/// that each cache line is touched once on either side.
template <class Cell>
void transpose_on_host(char* to, std::size_t pitch, const char* from, std::size_t lines,
                       std::size_t length) noexcept {
  detail::for_each_chunk(length, host_tile_cells, [&](std::size_t row, std::size_t tile_rows) {
    detail::for_each_chunk(lines, host_tile_cells, [&](std::size_t col, std::size_t tile_cols) {
      Cell tile[host_tile_cells][host_tile_cells];
      for (std::size_t c = 0; c < tile_cols; ++c) {
        for (std::size_t r = 0; r < tile_rows; ++r) {
          std::memcpy(&tile[r][c], from + ((col + c) * length + row + r) * sizeof(Cell),
                      sizeof(Cell));
        }
      }
      for (std::size_t r = 0; r < tile_rows; ++r) {
        std::copy_n(reinterpret_cast<const char*>(tile[r]), tile_cols * sizeof(Cell),
                    to + (row + r) * pitch + col * sizeof(Cell));
      }
    });
  });
}

/// Copies a transposed device region to dense rows in pageable memory, and waits. False where
/// staging would not win, and then part of it may have been copied.
template <class Region>
bool try_download_transposed(const bound_stream& on, const Region& to, const Region& from) {
  const std::size_t cell = to.cell_bytes;
  const auto transpose = cell == 1   ? transpose_on_host<std::uint8_t>
                         : cell == 2 ? transpose_on_host<std::uint16_t>
                         : cell == 4 ? transpose_on_host<std::uint32_t>
                         : cell == 8 ? transpose_on_host<std::uint64_t>
                                     : nullptr;
  const std::size_t length = from.shape.extent[1];
  const std::size_t line_bytes = length * cell;
  if (transpose == nullptr || line_bytes < threshold::wide_row_bytes ||
      line_bytes > threshold::staging_block_bytes) {
    return false;
  }
  const std::size_t lines = from.shape.extent[2];
  const std::size_t band =
      detail::divide_up(lines, detail::divide_up(to.bytes(), threshold::band_bytes));
  const std::size_t unit =
      line_bytes * (std::min)(host_tile_cells, threshold::staging_block_bytes / line_bytes);
  const device_scratch<char> packed(on, band * line_bytes);
  bool is_staged = true;
  detail::for_each_chunk(lines, band, [&](std::size_t first, std::size_t count) {
    if (!is_staged) return;
    const std::size_t pitch = from.shape.stride[2];
    backend::copy_rows(packed.get(), line_bytes, from.first + first * pitch, pitch, line_bytes,
                       count, on.handle);
    const auto unpack = [&](const char* chunk, std::size_t offset, std::size_t bytes) {
      transpose(to.first + (first + offset / line_bytes) * cell, to.shape.stride[1], chunk,
                bytes / line_bytes, length);
    };
    is_staged = detail::try_staged_transfer(on, direction::to_host, to.first, packed.get(),
                                            count * line_bytes, chunk_unpacker::of(unit, unpack));
  });
  return is_staged;
}

GPUCONTAINERS_DETAIL_END
