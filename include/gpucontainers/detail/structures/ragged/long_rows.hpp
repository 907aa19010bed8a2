// Which rows of a segmented sort get the whole device. It makes no CUDA call.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

struct row_extent {
  std::size_t first;
  std::size_t length;
};

/// Keeps those `candidates` that are quicker sorted one after another than side by side with the
/// rest of `count` values, in the order of their places. All rows of one length go the same way.
inline void keep_long_rows(std::vector<row_extent>& candidates, std::size_t count) {
  // Costs are in the time that one block takes for one key.
  constexpr std::size_t launch_cost = std::size_t{1} << 14U;
  constexpr std::size_t blocks_at_once = 128;
  std::sort(candidates.begin(), candidates.end(),
            [](const row_extent& a, const row_extent& b) { return a.length > b.length; });
  std::size_t best_taken = 0;
  std::size_t best_cost = ~std::size_t{0};
  for (std::size_t taken = 0, spent = 0;; ++taken) {
    const std::size_t longest = taken < candidates.size() ? candidates[taken].length : 0;
    const std::size_t cost = spent + (std::max)(longest, count / blocks_at_once);
    if (cost < best_cost && (taken == 0 || candidates[taken - 1].length != longest)) {
      best_cost = cost;
      best_taken = taken;
    }
    if (taken == candidates.size()) break;
    spent += launch_cost + longest / blocks_at_once;
    count -= longest;
  }
  candidates.resize(best_taken);
  std::sort(candidates.begin(), candidates.end(),
            [](const row_extent& a, const row_extent& b) { return a.first < b.first; });
}

GPUCONTAINERS_DETAIL_END
