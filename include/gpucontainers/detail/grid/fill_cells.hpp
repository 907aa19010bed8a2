// Filling the cells of a grid with plain bytes. The stream's device must be current.
#pragma once

#include <gpucontainers/detail/core/copies/fill_bytes.hpp>
#include <gpucontainers/detail/grid/copy_cells.hpp>

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class T>
bool try_fill_cells_by_kernel(const bound_stream& on, const region& to, const T& value) {
  if constexpr (sizeof(T) <= threshold::kernel_value_bytes) {
    one_value<T> each{};
    std::memcpy(&each.value, std::addressof(value), sizeof(T));
    return detail::try_fill_rows(on, to, value) ||
           (!to.has_dense_rows() && detail::try_write_scattered<T>(on, to, each));
  } else {
    return false;
  }
}

/// Without a kernel: one memset if all the bytes are equal, else the first row and copies of it.
template <class T>
void fill_2d(const bound_stream& on, const pitched_rows& to, const T& value) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(std::addressof(value));
  if (std::equal(bytes + 1, bytes + sizeof(T), bytes)) {
    return backend::set_rows(to.first, to.pitch, *bytes, to.width, to.height, on.handle);
  }
  detail::fill_values(on, reinterpret_cast<T*>(to.first), value, to.width / sizeof(T));
  for (std::size_t filled = 1; filled < to.height; filled *= 2) {
    const std::size_t height = (std::min)(filled, to.height - filled);
    copy_2d(on, {to.first + filled * to.pitch, to.pitch, to.width, height}, to);
  }
}

/// Fills any run of the cells of a grid that is not pageable.
template <class To>
void fill_cells(const bound_stream& on, std::size_t count, const To& to,
                const value_type_of<To>& value) {
  using T = value_type_of<To>;
  detail::for_each_region(to, count, [&](const region& part, std::size_t /*offset*/) {
    std::array<region, 1> cells{part};
    unify(cells);
    if (cells[0].is_one_run()) {
      return detail::fill_values(on, reinterpret_cast<T*>(part.first), value, part.shape.size());
    }
    if constexpr (has_kernels) {
      if (detail::try_fill_cells_by_kernel(on, cells[0], value)) return;
    }
    detail::for_each_2d([&](const pitched_rows& rows) { detail::fill_2d(on, rows, value); },
                        cells[0]);
  });
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
