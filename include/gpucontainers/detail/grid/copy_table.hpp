// Choosing how the bytes of grids move. It makes no CUDA call, so it can be read and tested
// as a table.
#pragma once

#include <gpucontainers/detail/runtime.hpp>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_DETAIL_BEGIN

enum class layout : std::uint8_t {
  flat,        ///< One run of bytes.
  wide_rows,   ///< Rows that a few of the driver's 2-D copies move at the link's rate.
  transposed,  ///< A matrix whose columns are dense.
  scattered,   ///< Anything else: narrow rows, single cells, many thin planes.
};

/// One end of a copy.
struct endpoint {
  memory_space space;
  layout cells = layout::flat;
};

struct copy_request {
  endpoint to;
  endpoint from;
  std::size_t bytes;
  /// Whether the call should return with its stream still busy.
  bool is_ordered;
  bool has_kernels = false;
};

constexpr copy_method choose_copy_method(const copy_request& copy) noexcept {
  const copy_method flat =
      choose_flat_method(copy.to.space, copy.from.space, copy.bytes, copy.is_ordered);
  if (copy.to.cells == layout::flat && copy.from.cells == layout::flat) return flat;

  const auto is_on_host = [](const endpoint& end) {
    return end.space == memory_space::pageable || end.space == memory_space::pinned;
  };
  const bool is_upload = copy.from.space == memory_space::pageable ||
                         (copy.to.space != memory_space::pageable && is_on_host(copy.from));
  const endpoint host = is_upload ? copy.from : copy.to;
  const endpoint device = is_upload ? copy.to : copy.from;
  const bool is_host_narrow = host.cells > layout::wide_rows;
  const bool is_device_narrow = device.cells > layout::wide_rows;

  // Within the device, a kernel is about twice as quick as the driver's 2-D copy.
  if (!is_on_host(host)) return copy.has_kernels ? copy_method::kernel : copy_method::driver;

  if (host.space == memory_space::pinned) {
    if (!is_host_narrow && !is_device_narrow) return copy_method::driver;
    if (is_on_host(device)) return copy.has_kernels ? copy_method::kernel : copy_method::driver;
    if (device.cells == layout::transposed && !is_host_narrow) return copy_method::pack_on_device;
    if (copy.has_kernels) return copy_method::kernel;
    return is_host_narrow ? copy_method::driver : copy_method::pack_on_device;
  }

  if (!copy.has_kernels && !is_upload && !is_host_narrow && device.cells == layout::transposed &&
      device.space == memory_space::device && flat == copy_method::threaded_staging) {
    return copy_method::transpose_on_host;
  }

  // Staging takes only runs, so even wide rows are packed where it would help.
  if (is_host_narrow || (host.cells != layout::flat && flat == copy_method::queued_staging)) {
    return copy_method::pack_on_host;
  }
  if (is_device_narrow || (host.cells == layout::flat && flat != copy_method::driver)) {
    return copy_method::pack_on_device;
  }
  return copy_method::driver;
}

GPUCONTAINERS_DETAIL_END
