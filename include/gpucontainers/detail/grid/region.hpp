// Strided regions of memory, for the algorithms that work a row at a time.
#pragma once

#include <gpucontainers/detail/core/iterators/inspection.hpp>
#include <gpucontainers/detail/grid/pitched_iterator.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// Cells of `cell_bytes` each, with their type and constness erased.
struct region {
  char* first = nullptr;
  std::size_t cell_bytes = 0;
  box shape;
  memory_space space = memory_space::device;

  [[nodiscard]] std::size_t bytes() const noexcept { return shape.size() * cell_bytes; }
  [[nodiscard]] bool has_dense_rows() const noexcept { return shape.stride[2] == cell_bytes; }

  /// Whether the cells lie side by side in their order.
  [[nodiscard]] bool is_one_run() const noexcept {
    std::size_t packed = cell_bytes;
    for (int axis = 2; axis >= 0; packed *= shape.extent[axis--]) {
      if (shape.extent[axis] > 1 && shape.stride[axis] != packed) return false;
    }
    return true;
  }

  /// Whether it is one matrix whose columns are dense.
  [[nodiscard]] bool is_transposed() const noexcept {
    return shape.extent[0] == 1 && shape.extent[1] > 1 && shape.stride[1] == cell_bytes &&
           !has_dense_rows();
  }

  /// The same cells, side by side at another place.
  [[nodiscard]] region packed_at(char* place, memory_space in) const noexcept {
    const std::size_t row = shape.extent[2] * cell_bytes;
    const box dense{{shape.extent[0], shape.extent[1], shape.extent[2]},
                    {shape.extent[1] * row, row, cell_bytes}};
    return {place, cell_bytes, dense, in};
  }

  [[nodiscard]] region slice(int axis, std::size_t index, std::size_t count) const noexcept {
    region part = *this;
    part.first += index * shape.stride[axis];
    part.shape.extent[axis] = count;
    return part;
  }
};

template <class T>
region make_region(const T* first, const box& shape,
                   memory_space space = memory_space::device) noexcept {
  return {const_cast<char*>(reinterpret_cast<const char*>(first)), sizeof(T), shape, space};
}

/// Empty for a part of a grid, which need not be a box.
template <class It>
std::optional<region> region_of(const It& first, std::size_t count) {
  if constexpr (is_grid_iterator<It>) {
    if (!detail::is_whole_grid(first, count)) return std::nullopt;
    return detail::make_region(detail::raw_address(first.base()), first.source().shape,
                               iterator_space<It>);
  } else {
    return detail::make_region(layout_of<It>::address(first),
                               {{1, 1, count}, {0, 0, sizeof(value_type_of<It>)}},
                               iterator_space<It>);
  }
}

/// Gives regions one shape with as few axes as they all allow, so that rows are as long as they
/// can be. A single line takes on the others' shape. False if the shapes do not fit together.
template <std::size_t Count>
bool unify(std::array<region, Count>& regions) noexcept {
  const auto is_line = [](const region& each) { return each.shape.extent[2] == each.shape.size(); };
  const auto shaped = std::find_if_not(regions.begin(), regions.end(), is_line);
  const auto is_transposed = [](const region& each) { return each.is_transposed(); };
  box common = (shaped == regions.end() ? regions[0] : *shaped).shape;
  for (region& each : regions) {
    const std::size_t step = each.shape.stride[2];
    const std::size_t* const extent = common.extent;
    if (is_line(each)) {
      each.shape = {{extent[0], extent[1], extent[2]},
                    {extent[1] * extent[2] * step, extent[2] * step, step}};
    } else if (!std::equal(extent, extent + 3, each.shape.extent)) {
      return false;
    }
  }
  // Cells pair up the same in any order, so matrices that are all column-major go by columns.
  if (std::all_of(regions.begin(), regions.end(), is_transposed)) {
    std::swap(common.extent[1], common.extent[2]);
    for (region& each : regions) std::swap(each.shape.stride[1], each.shape.stride[2]);
  }

  const std::array<region, Count> given = regions;
  for (region& each : regions) each.shape = {{1, 1, 1}, {0, 0, each.cell_bytes}};
  for (int axis = 2, slot = 3; axis >= 0; --axis) {
    if (common.extent[axis] == 1) continue;
    bool continues = slot < 3;
    for (std::size_t i = 0; i < Count && continues; ++i) {
      const box& built = regions[i].shape;
      continues = given[i].shape.stride[axis] == built.stride[slot] * built.extent[slot];
    }
    if (!continues) --slot;
    for (std::size_t i = 0; i < Count; ++i) {
      regions[i].shape.extent[slot] *= common.extent[axis];
      if (!continues) regions[i].shape.stride[slot] = given[i].shape.stride[axis];
    }
  }
  return true;
}

/// The unified regions of whole ranges of `count` cells, if they have them.
template <class... Its>
std::optional<std::array<region, sizeof...(Its)>> regions_of(std::size_t count,
                                                             const Its&... firsts) {
  if (!(detail::region_of(firsts, count) && ...)) return std::nullopt;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the line above has asked
  std::array<region, sizeof...(Its)> regions{*detail::region_of(firsts, count)...};
  if (!detail::unify(regions)) return std::nullopt;
  return regions;
}

/// Cuts any run of a grid's cells into boxes: parts of rows, whole rows and whole planes. Calls
/// `use(region, offset)`, where `offset` counts the cells before it.
template <class It, class Use>
void for_each_region(const It& first, std::size_t count, const Use& use) {
  const region whole = detail::make_region(detail::raw_address(first.base()), first.source().shape,
                                           iterator_space<It>);
  const std::size_t cells_per[] = {whole.shape.extent[1] * whole.shape.extent[2],
                                   whole.shape.extent[2], 1};
  for (std::size_t done = 0; done < count;) {
    std::size_t cell = static_cast<std::size_t>(first.index()) + done;
    region part = whole;
    for (int axis = 0; axis < 3; ++axis) {
      const std::size_t index = cell / cells_per[axis];
      cell %= cells_per[axis];
      part.first += index * whole.shape.stride[axis];
      const std::size_t fitting = cell == 0 ? (count - done) / cells_per[axis] : 0;
      part.shape.extent[axis] =
          std::clamp<std::size_t>(fitting, 1, whole.shape.extent[axis] - index);
      if (fitting != 0) break;
    }
    use(part, done);
    done += part.shape.size();
  }
}

/// Cuts two regions of one shape into bands of at most `limit` bytes, or of one cell, and calls
/// `use(a, b)` on each.
template <class Use>
void for_each_band(const region& a, const region& b, std::size_t limit, const Use& use,
                   int axis = 0) {
  const std::size_t extent = a.shape.extent[axis];
  const std::size_t inner = a.bytes() / extent;
  const std::size_t step = std::max<std::size_t>(limit / inner, 1);
  for (std::size_t index = 0; index < extent; index += step) {
    const std::size_t count = (std::min)(step, extent - index);
    if (inner > limit && axis < 2) {
      detail::for_each_band(a.slice(axis, index, 1), b.slice(axis, index, 1), limit, use, axis + 1);
    } else {
      use(a.slice(axis, index, count), b.slice(axis, index, count));
    }
  }
}

/// `height` rows of `width` bytes, as the driver's 2-D copies and fills take them.
struct pitched_rows {
  char* first;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

/// Calls `use(pitched_rows...)` over regions of one shape, as few times as it can: their longest
/// axis is the height. Where rows are not dense, each cell is a row.
template <class Use, class... Regions>
void for_each_2d(const Use& use, const region& lead, const Regions&... rest) {
  const bool is_dense = (lead.has_dense_rows() && ... && rest.has_dense_rows());
  std::size_t extent[] = {lead.shape.extent[0], lead.shape.extent[1], lead.shape.extent[2]};
  const std::size_t width = lead.cell_bytes * (is_dense ? std::exchange(extent[2], 1) : 1);
  int tall = 2;
  for (int axis = 1; axis >= 0; --axis) tall = extent[axis] > extent[tall] ? axis : tall;
  const int outer = (tall + 1) % 3;
  const int inner = (tall + 2) % 3;
  for (std::size_t i = 0; i < extent[outer]; ++i) {
    for (std::size_t j = 0; j < extent[inner]; ++j) {
      const auto cut = [&](const region& from) {
        const std::size_t* const stride = from.shape.stride;
        return pitched_rows{from.first + i * stride[outer] + j * stride[inner], stride[tall], width,
                            extent[tall]};
      };
      use(cut(lead), cut(rest)...);
    }
  }
}

GPUCONTAINERS_DETAIL_END
