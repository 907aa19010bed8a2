// Copies and fills of plain bytes where a range is a grid. The queue's device must be current.
#pragma once

#include <gpucontainers/algorithm/detail/copy_region.hpp>
#include <gpucontainers/algorithm/detail/fill_bytes.hpp>
#include <gpucontainers/algorithm/detail/row_kernel.hpp>
#include <gpucontainers/algorithm/detail/write_on_device.hpp>

#include <algorithm>
#include <cstddef>

namespace gpucontainers::detail {

struct pass_on {
  template <class T>
  GPUCONTAINERS_HOST_DEVICE const T& operator()(const T& value) const noexcept {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used at once
  }
};

/// A thread a cell, for rows that are not dense.
template <class T>
struct scattered_cells {
  explicit scattered_cells(const region& cells) noexcept
      : first(cells.first), offsets(cells.shape) {}

  GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T>& operator[](std::size_t i) const {
    return *reinterpret_cast<bytes_of<T>*>(first + offsets.offset_of(i));
  }

  char* first;
  cell_offsets<3> offsets;
};

template <class T>
struct one_value {
  GPUCONTAINERS_DETAIL_KERNEL_CODE const bytes_of<T>& operator[](std::size_t /*i*/) const {
    return value;
  }

  bytes_of<T> value;
};

template <class T, class From>
struct write_scattered {
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const { to[i] = from[i]; }

  scattered_cells<T> to;
  From from;
};

template <class T, class From>
bool try_write_scattered([[maybe_unused]] const queue& on, [[maybe_unused]] const region& to,
                         [[maybe_unused]] const From& from) {
  if constexpr (sizeof(T) <= threshold::kernel_value_bytes) {
    for_each_index(on, to.shape.size(), write_scattered<T, From>{scattered_cells<T>(to), from});
  }
  return sizeof(T) <= threshold::kernel_value_bytes;
}

/// The kernel beats the driver's 2-D copy by about two to one. It copies words or bytes, not cells,
/// so that cells of an awkward size cost nothing extra.
template <class T>
bool try_copy_by_kernel(const queue& on, const region& to, const region& from) {
  using unit = typename bytes_of<T>::unit;
  if (unreachable_owner(to.first) != unknown_device ||
      unreachable_owner(from.first) != unknown_device) {
    return false;
  }
  if (!to.has_dense_rows() || !from.has_dense_rows()) {
    return try_write_scattered<T>(on, to, scattered_cells<T>(from));
  }
  if (to.is_one_run() && from.is_one_run()) return false;
  return try_transform_rows<unit, unit>(on, pass_on{}, {in_units<T>(to), in_units<T>(from)});
}

template <class T>
bool try_fill_cells_by_kernel(const queue& on, const region& to, const T& value) {
  if constexpr (sizeof(T) <= threshold::kernel_value_bytes) {
    one_value<T> each{};
    std::memcpy(&each.value, std::addressof(value), sizeof(T));
    return try_fill_rows(on, to, value) ||
           (!to.has_dense_rows() && try_write_scattered<T>(on, to, each));
  } else {
    return false;
  }
}

/// Copies plain bytes to a grid that is not pageable, or from one to any regional range.
template <class Build, class From, class To>
void copy_cells(const queue& on, std::size_t count, const From& from, const To& to) {
  using T = value_type_of<To>;
  constexpr memory_space target = iterator_space<To>;
  if constexpr (is_regional<From> && std::is_same_v<value_type_of<From>, T>) {
    if (const auto both = regions_of(count, to, from)) {
      if constexpr (Build::has_kernels && runs_on_device<target> &&
                    runs_on_device<iterator_space<From>>) {
        if (try_copy_by_kernel<T>(on, (*both)[0], (*both)[1])) return;
      }
      return copy_region<target, iterator_space<From>>(on, (*both)[0], (*both)[1]);
    }
  }
  const device_scratch<T> packed(on, count);
  write_on_device<Build>(on, packed.get(), from, count, constructing_writer<T>{});
  if constexpr (is_grid_iterator<To>) {
    unpack_cells<memory_space::device>(on, to, packed.get(), count);
  } else {
    // NOLINTBEGIN(bugprone-unchecked-optional-access): a contiguous range always has a region
    copy_region<target, memory_space::device>(on, *region_of(to, count),
                                              *region_of(packed.get(), count));
    // NOLINTEND(bugprone-unchecked-optional-access)
  }
}

/// Without a kernel: one memset if all the bytes are equal, else the first row and copies of it.
template <class Build>
void fill_sheet(const queue& on, const sheet& to, const void* value, std::size_t size) {
  const auto* const bytes = static_cast<const unsigned char*>(value);
  if (std::equal(bytes + 1, bytes + size, bytes)) {
    return backend::set_rows(to.first, to.pitch, *bytes, to.width, to.height, on.handle);
  }
  fill_bytes<Build>(on, to.first, value, size, to.width / size);
  for (std::size_t filled = 1; filled < to.height; filled *= 2) {
    const std::size_t height = std::min(filled, to.height - filled);
    copy_sheet(on, {to.first + filled * to.pitch, to.pitch, to.width, height}, to);
  }
}

/// Fills any run of the cells of a grid that is not pageable.
template <class Build, class To>
void fill_cells(const queue& on, std::size_t count, const To& to, const value_type_of<To>& value) {
  using T = value_type_of<To>;
  for_each_region(to, count, [&](const region& part, std::size_t /*offset*/) {
    std::array<region, 1> cells{part};
    unify(cells);
    if (cells[0].is_one_run()) {
      return fill_bytes<Build>(on, part.first, std::addressof(value), sizeof(T), part.shape.size());
    }
    if constexpr (Build::has_kernels) {
      if (try_fill_cells_by_kernel(on, cells[0], value)) return;
    }
    for_each_sheet(
        [&](const sheet& rows) { fill_sheet<Build>(on, rows, std::addressof(value), sizeof(T)); },
        cells[0]);
  });
}

}  // namespace gpucontainers::detail
