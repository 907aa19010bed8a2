// The ways in which bytes move, and the choice of one for a single run. It makes no CUDA call.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

/// Where staging or a kernel cannot be had at run time, the driver's copy stands in.
enum class copy_method : std::uint8_t {
  driver,             ///< `cudaMemcpyAsync`, or its 2-D form. Pageable memory is waited for.
  kernel,             ///< One kernel, which reads or writes pinned memory across the link.
  queued_staging,     ///< The CPU copies into a pinned block, and the upload is queued from there.
  threaded_staging,   ///< Several threads copy through pinned blocks, and the call waits.
  pack_on_device,     ///< Two copies: the device side to or from flat scratch memory, and that.
  pack_on_host,       ///< The same for the host side, on the CPU.
  transpose_on_host,  ///< Threaded staging, whose threads turn a transposed source round.
};

/// For one run of bytes on each side. At most one end may be pageable.
constexpr copy_method choose_flat_method(memory_space to, memory_space from, std::size_t bytes,
                                         bool is_ordered) noexcept {
  if (from == memory_space::pageable) {
    if (is_ordered && bytes <= threshold::staging_block_bytes) return copy_method::queued_staging;
    if (bytes >= threshold::staged_upload_bytes) return copy_method::threaded_staging;
  }
  if (to == memory_space::pageable && bytes >= threshold::staged_download_bytes) {
    return copy_method::threaded_staging;
  }
  return copy_method::driver;
}

GPUCONTAINERS_RUNTIME_END
