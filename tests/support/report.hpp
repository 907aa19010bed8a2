// Reading the memory report.
#pragma once

#include "support/test.hpp"

namespace test {

/// The rows of one label, added up.
inline gc::memory_report::row row_of(const std::string& label) {
  gc::memory_report::row total;
  for (const gc::memory_report::row& each : gc::report_memory().rows) {
    if (each.label != label) continue;
    total = {label,
             each.space,
             each.device,
             total.bytes + each.bytes,
             total.peak + each.peak,
             total.blocks + each.blocks};
  }
  return total;
}

/// Of all labels, but for the staging blocks, which stay once they are made.
inline std::size_t reported_bytes() {
  std::size_t total = 0;
  for (const gc::memory_report::row& each : gc::report_memory().rows)
    total += each.label != "(staging)" ? each.bytes : 0;
  return total;
}

}  // namespace test
