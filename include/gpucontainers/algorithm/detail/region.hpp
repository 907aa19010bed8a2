// Strided regions of memory, for the algorithms that work a row at a time.
#pragma once

#include <gpucontainers/iterator/detail/inspection.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

namespace gpucontainers::detail {

/// Cells of `cell_bytes` each, with their type and constness erased.
struct region {
  char* first = nullptr;
  std::size_t cell_bytes = 0;
  box shape;

  [[nodiscard]] bool has_dense_rows() const noexcept { return shape.stride[2] == cell_bytes; }
  [[nodiscard]] bool is_one_run() const noexcept {
    return has_dense_rows() && shape.extent[0] == 1 && shape.extent[1] == 1;
  }
};

/// Whether `It` walks memory that a `region` can describe.
template <class It>
inline constexpr bool is_regional = layout_of<It>::is_contiguous || is_grid_iterator<It>;

template <class T>
region make_region(const T* first, const box& shape) noexcept {
  return {const_cast<char*>(reinterpret_cast<const char*>(first)), sizeof(T), shape};
}

/// Empty for a part of a grid, which need not be a box.
template <class It>
std::optional<region> region_of(const It& first, std::size_t count) {
  if constexpr (is_grid_iterator<It>) {
    if (!is_whole_grid(first, count)) return std::nullopt;
    return make_region(raw_address(first.base()), first.source().shape);
  } else {
    return make_region(layout_of<It>::address(first),
                       {{1, 1, count}, {0, 0, sizeof(value_type_of<It>)}});
  }
}

/// Gives regions one shape with as few axes as they all allow, so that rows are as long as they
/// can be. A single line takes on the others' shape. False if the shapes do not fit together.
template <std::size_t Count>
bool unify(std::array<region, Count>& regions) noexcept {
  const auto is_line = [](const region& each) { return each.shape.extent[2] == each.shape.size(); };
  const auto shaped = std::find_if_not(regions.begin(), regions.end(), is_line);
  const box common = (shaped == regions.end() ? regions[0] : *shaped).shape;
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
  if (!(region_of(firsts, count) && ...)) return std::nullopt;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the line above has asked
  std::array<region, sizeof...(Its)> regions{*region_of(firsts, count)...};
  if (!unify(regions)) return std::nullopt;
  return regions;
}

/// Cuts any run of a grid's cells into boxes: parts of rows, whole rows and whole planes. Calls
/// `use(region, offset)`, where `offset` counts the cells before it.
template <class It, class Use>
void for_each_region(const It& first, std::size_t count, const Use& use) {
  const region whole = make_region(raw_address(first.base()), first.source().shape);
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

/// Rows of `width` bytes, as 2-D copies and fills take them.
struct sheet {
  char* first;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

/// Calls `use(sheet...)` over unified regions of equal cells. Where rows are not dense, each of
/// their cells is a row of the sheet.
template <class Use, class... Regions>
void for_each_sheet(const Use& use, const region& lead, const Regions&... rest) {
  const bool is_dense = (lead.has_dense_rows() && ... && rest.has_dense_rows());
  const int axis = is_dense ? 1 : 2;
  const std::size_t* const extent = lead.shape.extent;
  for (std::size_t plane = 0; plane < extent[0]; ++plane) {
    for (std::size_t row = 0; row < (is_dense ? 1 : extent[1]); ++row) {
      const auto cut = [&](const region& from) {
        return sheet{from.first + plane * from.shape.stride[0] + row * from.shape.stride[1],
                     from.shape.stride[axis], from.cell_bytes * (is_dense ? extent[2] : 1),
                     extent[axis]};
      };
      use(cut(lead), cut(rest)...);
    }
  }
}

}  // namespace gpucontainers::detail
