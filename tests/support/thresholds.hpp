// Sizes on both sides of each point at which the library or the driver changes its way.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "support/test.hpp"

namespace test {

namespace threshold = gc::detail::threshold;

/// The numbers of `T`s that come to just below, at and just above each of `bytes`.
template <class T>
std::vector<std::size_t> counts_around(std::initializer_list<std::size_t> bytes) {
  std::vector<std::size_t> counts;
  for (const std::size_t each : bytes) {
    for (const std::size_t more : {0U, 1U, 2U}) counts.push_back(each / sizeof(T) - 1 + more);
  }
  return counts;
}

/// Around every size that matters to a transfer, with the smallest and the promised 1 MiB.
template <class T>
std::vector<std::size_t> transfer_counts() {
  return counts_around<T>({2 * sizeof(T), threshold::stack_bytes, threshold::first_batch_bytes,
                           threshold::driver_inline_bytes, threshold::largest_batch_bytes,
                           threshold::mebibyte, threshold::staging_block_bytes,
                           threshold::chunk_bytes, threshold::staged_upload_bytes,
                           threshold::staged_download_bytes});
}

}  // namespace test
