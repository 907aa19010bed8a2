// The one place that chooses how bytes move. It makes no CUDA call, so it can be read and tested
// as a table.
#pragma once

#include <gpucontainers/runtime/detail/memory_space.hpp>
#include <gpucontainers/runtime/detail/thresholds.hpp>

#include <cstddef>
#include <cstdint>

namespace gpucontainers::detail {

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

/// Where staging or a kernel cannot be had at run time, the driver's copy stands in.
enum class route : std::uint8_t {
  driver,            ///< `cudaMemcpyAsync`, or its 2-D form. Pageable memory is waited for.
  kernel,            ///< One kernel, which reads or writes pinned memory across the link.
  queued_staging,    ///< The CPU copies into a pinned block, and the upload is queued from there.
  threaded_staging,  ///< Several threads copy through pinned blocks, and the call waits.
  pack_on_device,    ///< Two copies: the device side to or from flat scratch memory, and that.
  pack_on_host,      ///< The same for the host side, on the CPU.
};

/// For one run of bytes on each side. At most one end may be pageable.
constexpr route choose_flat_route(memory_space to, memory_space from, std::size_t bytes,
                                  bool is_ordered) noexcept {
  if (from == memory_space::pageable) {
    if (is_ordered && bytes <= threshold::staging_block_bytes) return route::queued_staging;
    if (bytes >= threshold::staged_upload_bytes) return route::threaded_staging;
  }
  if (to == memory_space::pageable && bytes >= threshold::staged_download_bytes) {
    return route::threaded_staging;
  }
  return route::driver;
}

/// For any layouts.
constexpr route choose_route(const copy_request& copy) noexcept {
  const route flat = choose_flat_route(copy.to.space, copy.from.space, copy.bytes, copy.is_ordered);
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
  if (!is_on_host(host)) return copy.has_kernels ? route::kernel : route::driver;

  if (host.space == memory_space::pinned) {
    if (!is_host_narrow && !is_device_narrow) return route::driver;
    if (is_on_host(device)) return copy.has_kernels ? route::kernel : route::driver;
    if (device.cells == layout::transposed && !is_host_narrow) return route::pack_on_device;
    if (copy.has_kernels) return route::kernel;
    return is_host_narrow ? route::driver : route::pack_on_device;
  }

  // Staging takes only runs, so even wide rows are packed where it would help.
  if (is_host_narrow || (host.cells != layout::flat && flat == route::queued_staging)) {
    return route::pack_on_host;
  }
  if (is_device_narrow || (host.cells == layout::flat && flat != route::driver)) {
    return route::pack_on_device;
  }
  return route::driver;
}

}  // namespace gpucontainers::detail
