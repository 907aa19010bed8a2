// Counting the transfers and waits that the library makes.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cstddef>
#include <ostream>

namespace gpucontainers {

/// What the library has done for one thread. The difference of two snapshots around a piece of code
/// shows a loop that moves one element at a time. Of a call that Thrust runs itself, the copies
/// are not seen, and the waits count as one.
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
  std::size_t edges = 0;              ///< Times that a stream was put behind another's work.
  std::size_t waits_in_thrust = 0;    ///< Those of `waits` that Thrust's own code made.

  /// What happened between two snapshots. Never throws or waits.
  friend constexpr activity operator-(const activity& later, const activity& earlier) noexcept {
    return {later.transfers - earlier.transfers,
            later.transferred_bytes - earlier.transferred_bytes,
            later.waits - earlier.waits,
            later.element_reads - earlier.element_reads,
            later.element_writes - earlier.element_writes,
            later.edges - earlier.edges,
            later.waits_in_thrust - earlier.waits_in_thrust};
  }

  /// Prints one line. Throws what the stream does. Never waits.
  friend std::ostream& operator<<(std::ostream& out, const activity& counts) {
    return out << counts.transfers << " transfers of " << counts.transferred_bytes << " bytes, "
               << counts.waits << " waits, " << counts.edges << " edges, " << counts.element_reads
               << " element reads, " << counts.element_writes << " element writes";
  }
};

}  // namespace gpucontainers
