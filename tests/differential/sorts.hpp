// Making a sort twice on the same input: once through the library, and once by Thrust.
#pragma once

#include <thrust/sort.h>

#include "differential/trial.hpp"

namespace test {

inline std::vector<std::ptrdiff_t> sorted_counts() {
  std::vector<std::size_t> counts =
      counts_around<char>({1, threshold::sort_tile_keys, 16 * threshold::sort_tile_keys,
                           64 * threshold::sort_tile_keys, 256 * threshold::sort_tile_keys,
                           threshold::tile_sorted_keys<8>, threshold::packed_radix_keys});
  if (!is_under_compute_sanitizer()) counts.push_back(3'000'001);
  return {counts.begin(), counts.end()};
}

/// `sort(first, policy...)` must leave the vectors as Thrust does, whether or not the call waits.
template <class Sort, class... Vectors>
void compare_sorts(const Sort& sort, Vectors&... vectors) {
  const std::tuple before{vectors...};
  by_thrust(sort);
  const std::tuple expected{vectors...};
  const auto check = [&](auto... policy) {
    std::tie(vectors...) = before;
    by_library(sort, policy...);
    CHECK((std::tie(vectors...) == expected));
  };
  check();
  check(thrust::cuda::par_nosync);
}

}  // namespace test
