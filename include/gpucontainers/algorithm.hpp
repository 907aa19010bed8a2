// The algorithms over whole ranges, and the containers that their results go into.
#pragma once

#include <gpucontainers/bounded_vector.hpp>
#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/algorithms/for_each_element.hpp>
#include <gpucontainers/detail/algorithms/grid_reductions.hpp>
#include <gpucontainers/detail/algorithms/rearranging.hpp>
#include <gpucontainers/detail/algorithms/reductions.hpp>
#include <gpucontainers/detail/algorithms/selections.hpp>
#include <gpucontainers/detail/algorithms/sorts.hpp>
#include <gpucontainers/detail/algorithms/transforms.hpp>
#include <gpucontainers/detail/core/vector/batch_inserter.hpp>
#include <gpucontainers/detail/structures/ragged/sort_rows.hpp>
#include <gpucontainers/detail/structures/results/append_on_device.hpp>
#include <gpucontainers/device_scalar.hpp>
#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/iterator.hpp>
#include <gpucontainers/memory/staging.hpp>

#include <vector>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class Range>
using own_host_copy = decltype(gpucontainers_copy_to_host(std::declval<Range&>()));

}  // namespace detail

/// A blocking `device_vector` with the values of any range. Waits. Throws as its constructor does.
template <class Range, detail::if_ranges<Range> = nullptr>
[[nodiscard]] device_vector<detail::range_value<Range>> to_device(Range&& range) {
  device_vector<detail::range_value<Range>> result;
  result.assign_range(range);
  return result;
}

/// A `device_vector` on `stream` with the values of any range. Queued; pageable values have been
/// read when it returns. Throws as the vector's constructor does.
template <class Range, detail::if_ranges<Range> = nullptr>
[[nodiscard]] device_vector<detail::range_value<Range>> to_device(stream_ref stream,
                                                                  Range&& range) {
  device_vector<detail::range_value<Range>> result(stream);
  result.assign_range(range);
  return result;
}

/// A `std::vector` with the values of any range, or with one for each row of a `ragged_vector`.
/// Waits for the range's streams. Throws `cuda_error` and `std::bad_alloc`.
template <class Range, detail::if_ranges<Range> = nullptr>
[[nodiscard]] auto to_host(Range&& range) {
  const detail::named_call call("gc::to_host");
  if constexpr (detail::is_detected<detail::own_host_copy, Range>) {
    return gpucontainers_copy_to_host(range);
  } else {
    return detail::make_foreign_vector<std::vector<detail::range_value<Range>>>(
        detail::first_of(range), detail::length_of(range));
  }
}

/// As the other form, but it waits for `stream` as well.
template <class Range, detail::if_ranges<Range> = nullptr>
[[nodiscard]] auto to_host(stream_ref stream, Range&& range) {
  stream.synchronize();
  return gpucontainers::to_host(range);
}

GPUCONTAINERS_NAMESPACE_END
