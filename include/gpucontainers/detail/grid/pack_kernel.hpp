// A kernel that copies between scattered cells and one run, which may be across the link.
#pragma once

#include <gpucontainers/detail/grid/row_packs.hpp>

#include <cstddef>
#include <cstdint>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

inline constexpr unsigned pack_tile_bytes = threads_per_block * sizeof(wide_word);

/// A block moves one aligned tile of the run through shared memory, in whole words, because each
/// access across the link is a packet of its own. `lead` bytes of the first tile are before the
/// run.
template <class Unit, bool Packs>
__global__ void __launch_bounds__(threads_per_block)
    pack_kernel(char* tiles, unsigned lead, std::size_t bytes, char* cells, cell_offsets<3> offsets,
                divider per_cell) {
  __shared__ wide_word tile[threads_per_block];
  const std::size_t start = std::size_t{blockIdx.x} * pack_tile_bytes;
  const auto is_in_run = [&](std::size_t at) { return start + at - lead < bytes; };
  const auto unit_in_tile = [&](unsigned at) -> Unit& {
    return *reinterpret_cast<Unit*>(reinterpret_cast<char*>(tile) + at);
  };
  const auto move = [](auto& in_run, auto& other) { Packs ? in_run = other : other = in_run; };

  const auto move_run = [&] {
    const unsigned word = threadIdx.x * unsigned{sizeof(wide_word)};
    if (is_in_run(word) && is_in_run(word + sizeof(wide_word) - 1)) {
      move(*reinterpret_cast<wide_word*>(tiles + start + word), tile[threadIdx.x]);
      return;
    }
    for (unsigned at = word; at < word + sizeof(wide_word); at += sizeof(Unit)) {
      if (is_in_run(at)) move(*reinterpret_cast<Unit*>(tiles + start + at), unit_in_tile(at));
    }
  };
  const auto move_cells = [&] {
#pragma unroll
    for (unsigned step = 0; step < sizeof(wide_word) / sizeof(Unit); ++step) {
      const unsigned at = (step * threads_per_block + threadIdx.x) * unsigned{sizeof(Unit)};
      if (!is_in_run(at)) continue;
      const std::size_t byte = start + at - lead;
      const std::size_t cell = per_cell.quotient(byte);
      char* const place = cells + offsets.offset_of(cell) + (byte - cell * per_cell.divisor());
      move(unit_in_tile(at), *reinterpret_cast<Unit*>(place));
    }
  };
  Packs ? move_cells() : move_run();
  __syncthreads();
  Packs ? move_run() : move_cells();
}

/// Queues the copy if one of the regions is one run. Their cells are made of aligned `Unit`s.
template <class Unit>
bool try_pack(const bound_stream& on, const region& to, const region& from) {
  const bool packs = to.is_one_run();
  if (!packs && !from.is_one_run()) return false;
  const region& run = packs ? to : from;
  const region& cells = packs ? from : to;
  const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(run.first) % 128);
  detail::launch(on, packs ? pack_kernel<Unit, true> : pack_kernel<Unit, false>,
                 divide_up(lead + run.bytes(), pack_tile_bytes), run.first - lead, lead,
                 run.bytes(), cells.first, cell_offsets<3>(cells.shape), divider(cells.cell_bytes));
  return true;
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END

#endif
