// Counting the transfers and waits that the library makes.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cstddef>
#include <ostream>

namespace gpucontainers {

/// What the library has done for one thread. The difference of two snapshots around a piece of code
/// shows a loop that moves one element at a time. The copies and waits of calls that Thrust
/// runs itself are not seen.
///
///     const activity before = thread_activity();
///     work();
///     std::cout << thread_activity() - before;
struct activity {
  std::size_t transfers = 0;          ///< Copies of bytes to, from or within a device.
  std::size_t transferred_bytes = 0;  ///< Their total size.
  std::size_t waits = 0;              ///< Waits for a stream, an event or a device.
  std::size_t element_reads = 0;      ///< Single device elements read by the host.
  std::size_t element_writes = 0;     ///< Single device elements assigned by the host.

  /// What happened between two snapshots. Never throws or waits.
  friend constexpr activity operator-(const activity& later, const activity& earlier) noexcept {
    return {later.transfers - earlier.transfers,
            later.transferred_bytes - earlier.transferred_bytes, later.waits - earlier.waits,
            later.element_reads - earlier.element_reads,
            later.element_writes - earlier.element_writes};
  }

  /// Prints one line. Throws what the stream does. Never waits.
  friend std::ostream& operator<<(std::ostream& out, const activity& counts) {
    return out << counts.transfers << " transfers of " << counts.transferred_bytes << " bytes, "
               << counts.waits << " waits, " << counts.element_reads << " element reads, "
               << counts.element_writes << " element writes";
  }
};

}  // namespace gpucontainers
