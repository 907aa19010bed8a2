// Where the memory is.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

namespace gpucontainers {

/// A snapshot of all the memory that the library holds, from `report_memory()`. Sizes are in bytes.
struct memory_report {
  /// The blocks of one label in one kind of memory.
  struct row {
    /// A container's label, or else its `label_scope`'s, or else its element type. The library's
    /// own blocks go by "(scratch)", "(graph)" and "(staging)", and the pools' others by "(pool)".
    std::string label;
    memory_space space = memory_space::device;
    int device = -1;         ///< It is -1 for all but device memory.
    std::size_t bytes = 0;   ///< The capacity that was asked for, before any rounding.
    std::size_t peak = 0;    ///< The highest that `bytes` has been.
    std::size_t blocks = 0;  ///< How many allocations hold the `bytes`.
  };

  /// What one pool holds beyond the blocks that are in use.
  struct idle_pool {
    memory_space space = memory_space::device;
    int device = -1;
    std::size_t bytes = 0;
  };

  /// The largest first.
  std::vector<row> rows;
  std::vector<idle_pool> idle;
};

namespace detail_runtime {

memory_report make_memory_report();
std::string table_of(const memory_report& report);

}  // namespace detail_runtime

/// Prints a table. Throws what the stream does, and `std::bad_alloc`. Never waits.
inline std::ostream& operator<<(std::ostream& out, const memory_report& report) {
  return out << detail_runtime::table_of(report);
}

/// The memory of all threads and shared objects, by label. Throws `std::bad_alloc` and
/// `cuda_error`. Never waits, and starts no CUDA context.
///
///     std::cout << report_memory();
[[nodiscard]] inline memory_report report_memory() { return detail_runtime::make_memory_report(); }

}  // namespace gpucontainers
