// Transforms and fills over dense rows that move 16 bytes an access, with exact edges.
#pragma once

#include <gpucontainers/detail/grid/row_packs.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class Op, class Out, class... In>
struct transform_rows {
  static constexpr int pack_cells = (std::max)({cells_per_words<Out>, cells_per_words<In>...});

  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void run(const pack_place& at,
                                            std::index_sequence<Index...> /*indices*/) const {
    apply(at, cell_pack<In, pack_cells>(at.in<In>(from[Index]), at.low, at.high)...);
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void apply(const pack_place& at,
                                              const cell_pack<In, pack_cells>&... sources) const {
    Op call = op;
    cell_pack<Out, pack_cells> results;
    const auto compute = [&](int i, bytes_of<In>... cells) {
      const Out result = detail::argument_for<Out>(call(reinterpret_cast<In&>(cells)...));
      results.set(i, result);
    };
    if (at.high - at.low == pack_cells) {
      for (int i = 0; i < pack_cells; ++i) compute(i, sources.get(i)...);
    } else {
      for (int i = 0; i < pack_cells; ++i) {
        if (at.low <= i && i < at.high) compute(i, sources.get(i)...);
      }
    }
    results.store(at.in<Out>(layout.to()), at.low, at.high);
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t thread) const {
    // A warp takes the same cell of each of its packs, so that it does not diverge.
    const int cell =
        spread_packs != 0 ? static_cast<int>(static_cast<unsigned>(thread) / spread_packs) : 0;
    if (spread_packs != 0) {
      thread = static_cast<unsigned>(thread) % spread_packs;
      if (thread >= layout.threads()) return;
    }
    pack_place at{};
    if (!layout.locate(thread, at)) return;
    if (spread_packs != 0) {
      if (cell < at.low || cell >= at.high) return;
      at.low = cell;
      at.high = cell + 1;
    }
    run(at, std::index_sequence_for<In...>{});
  }

  Op op;
  pack_layout<Out, pack_cells> layout;
  row_starts from[sizeof...(In)];
  /// If each cell has a thread of its own: the number of packs, in whole warps.
  unsigned spread_packs = 0;
};

/// Whether a thread's packs are few enough bytes to stay in registers.
template <class... Cells>
inline constexpr bool fits_row_kernel =
    ((std::is_trivially_copyable_v<Cells> && alignof(Cells) <= 16) && ...) &&
    (std::max)({cells_per_words<Cells>...}) * (std::max)({sizeof(Cells)...}) <= 128;

/// Queues `to = op(from...)` over unified regions, the destination first, if their rows are dense.
template <class Out, class... In, class Op>
bool try_transform_rows(const bound_stream& on, const Op& op,
                        const std::array<region, sizeof...(In) + 1>& regions) {
  if (!std::all_of(regions.begin(), regions.end(),
                   [](const region& each) { return each.has_dense_rows(); })) {
    return false;
  }
  using body = transform_rows<Op, Out, In...>;
  body work{op, pack_layout<Out, body::pack_cells>(regions[0]), {}};
  for (std::size_t i = 0; i < sizeof...(In); ++i) work.from[i] = row_starts(regions[i + 1]);
  const std::size_t packs = work.layout.threads();
  if (packs >= threshold::filling_threads) return detail::for_each_index<1>(on, packs, work), true;
  work.spread_packs = static_cast<unsigned>(round_up(packs, 32));
  detail::for_each_index<1>(on, std::size_t{work.spread_packs} * body::pack_cells, work);
  return true;
}

/// Dense rows of `T`s as rows of the words or bytes that they are made of.
template <class T>
region in_units(region rows) noexcept {
  using unit = typename bytes_of<T>::unit;
  rows.shape.extent[2] *= bytes_of<T>::unit_count;
  rows.shape.stride[2] = rows.cell_bytes = sizeof(unit);
  return rows;
}

/// One word a thread whatever a cell's size, since a warp must write whole sectors to be quick.
/// A word's contents depend on which of the `Phases` units of a cell it starts with.
template <class Unit, int Phases>
struct fill_rows {
  static constexpr int pack_cells = cells_per_words<Unit>;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t thread) const {
    pack_place at{};
    if (!layout.locate(thread, at)) return;
    const auto phase = static_cast<int>(
        static_cast<std::size_t>(at.col + std::ptrdiff_t{pack_cells} * Phases) % Phases);
    wide_word word = words[0];
    for (int i = 1; i < Phases; ++i) {
      if (phase == i) word = words[i];
    }
    cell_pack<Unit, pack_cells>(word).store(at.in<Unit>(layout.to()), at.low, at.high);
  }

  pack_layout<Unit, pack_cells> layout;
  wide_word words[static_cast<unsigned>(Phases)];
};

/// Queues a fill of a unified region, if its rows are dense and its cells small.
template <class T>
bool try_fill_rows(const bound_stream& on, const region& to, const T& value) {
  using unit = typename bytes_of<T>::unit;
  constexpr std::size_t phases = bytes_of<T>::unit_count;
  if constexpr (phases <= 16) {
    if (!to.has_dense_rows()) return false;
    using body = fill_rows<unit, static_cast<int>(phases)>;
    body work{pack_layout<unit, body::pack_cells>(detail::in_units<T>(to)), {}};
    const auto* const bytes = reinterpret_cast<const unsigned char*>(std::addressof(value));
    for (std::size_t i = 0; i < sizeof work.words; ++i) {
      reinterpret_cast<unsigned char*>(work.words)[i] =
          bytes[(i / 16 * sizeof(unit) + i % 16) % sizeof(T)];
    }
    detail::for_each_index<1>(on, work.layout.threads(), work);
    return true;
  } else {
    return false;
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
