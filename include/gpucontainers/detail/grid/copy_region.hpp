// Copying strided regions by the method that the table names. The stream's device must be current.
#pragma once

#include <gpucontainers/detail/grid/copy_table.hpp>
#include <gpucontainers/detail/grid/region.hpp>
#include <gpucontainers/detail/grid/transposed_download.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

// Templates over their one `Region`, so that a file with only vectors does not compile them.

template <class Region>
layout layout_of_region(const Region& cells) noexcept {
  if (cells.is_one_run()) return layout::flat;
  const std::size_t* const extent = cells.shape.extent;
  const std::size_t width = cells.cell_bytes * (cells.has_dense_rows() ? extent[2] : 1);
  const std::size_t rows = cells.bytes() / width;
  const std::size_t height =
      (std::max)({extent[0], extent[1], cells.has_dense_rows() ? 1 : extent[2]});
  const bool has_few_calls = rows == height || height * width >= threshold::mebibyte;
  if (has_few_calls && (width >= threshold::wide_row_bytes || rows <= threshold::few_rows)) {
    return layout::wide_rows;
  }
  return cells.is_transposed() ? layout::transposed : layout::scattered;
}

inline void copy_2d(const bound_stream& on, const pitched_rows& to, const pitched_rows& from) {
  backend::copy_rows(to.first, to.pitch, from.first, from.pitch, to.width, to.height, on.handle);
}

template <class Region>
void copy_by_driver(const bound_stream& on, const Region& to, const Region& from) {
  const bool has_pageable_end =
      to.space == memory_space::pageable || from.space == memory_space::pageable;
  rollback drain([&] {
    if (has_pageable_end) backend::synchronize(on.handle), detail::hear_faults(on);
  });
  const auto copy = [&](const pitched_rows& a, const pitched_rows& b) {
    if (!has_pageable_end || a.width < threshold::staged_upload_bytes) return copy_2d(on, a, b);
    // Each of these is worth staging by itself.
    for (std::size_t row = 0; row < a.height; ++row) {
      detail::copy_flat(on, a.first + row * a.pitch, to.space, b.first + row * b.pitch, from.space,
                        a.width);
    }
  };
  detail::for_each_2d(copy, to, from);
  drain.dismiss();
  if (has_pageable_end) backend::synchronize(on.handle), detail::hear_faults(on);
}

template <class Region>
void copy_by_cpu(const Region& to, const Region& from) {
  const auto copy = [](const pitched_rows& a, const pitched_rows& b) {
    for (std::size_t row = 0; row < a.height; ++row) {
      std::memcpy(a.first + row * a.pitch, b.first + row * b.pitch, a.width);
    }
  };
  detail::for_each_2d(copy, to, from);
}

/// Queues a kernel that copies regions of one shape, or returns false. Null where there are none.
using copy_kernel = bool (*)(const bound_stream& on, const region& to, const region& from);

/// Queues a copy between regions of as many cells, whose shapes `unify`. At most one is pageable,
/// and that has been read or written when this returns.
template <class Region>
void copy_region(const bound_stream& on, const Region& target, const Region& source,
                 copy_kernel kernel) {
  std::array<Region, 2> both{target, source};
  detail::unify(both);
  const Region& to = both[0];
  const Region& from = both[1];
  if (to.is_one_run() && from.is_one_run()) {
    return detail::copy_flat(on, to.first, to.space, from.first, from.space, to.bytes());
  }
  if (to.space == memory_space::pageable || from.space == memory_space::pageable) {
    backend::refuse_capture(on.handle, "a copy of pageable memory");
  }

  const copy_request request{{to.space, detail::layout_of_region(to)},
                             {from.space, detail::layout_of_region(from)},
                             to.bytes(),
                             on.is_ordered,
                             kernel != nullptr};
  const copy_method way = detail::choose_copy_method(request);
  if (way == copy_method::transpose_on_host && detail::try_download_transposed(on, to, from))
    return;
  if (way == copy_method::pack_on_device || way == copy_method::transpose_on_host) {
    const std::size_t limit =
        (std::min)(to.bytes(), (std::max)(threshold::band_bytes, to.cell_bytes));
    const device_scratch<char> spare(on, limit);
    detail::for_each_band(to, from, limit, [&](const Region& a, const Region& b) {
      const Region packed = a.packed_at(spare.get(), memory_space::device);
      detail::copy_region(on, packed, b, kernel);
      detail::copy_region(on, a, packed, kernel);
    });
  } else if (way == copy_method::pack_on_host) {
    const std::size_t limit =
        (std::min)(to.bytes(), (std::max)(threshold::chunk_bytes, to.cell_bytes));
    host_scratch<char> spare(limit);
    detail::for_each_band(to, from, limit, [&](const Region& a, const Region& b) {
      const Region packed = a.packed_at(spare.get(), memory_space::pageable);
      const bool is_upload = b.space == memory_space::pageable;
      is_upload ? detail::copy_by_cpu(packed, b) : detail::copy_region(on, packed, b, kernel);
      is_upload ? detail::copy_region(on, a, packed, kernel) : detail::copy_by_cpu(a, packed);
    });
  } else if (way != copy_method::kernel || !kernel(on, to, from)) {
    detail::copy_by_driver(on, to, from);
  }
}

GPUCONTAINERS_DETAIL_END
