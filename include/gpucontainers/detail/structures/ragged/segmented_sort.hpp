// Sorting rows of numbers with CUB, and those that are too long for it one by one. Only for nvcc.
#pragma once

#include <gpucontainers/detail/core/known_operators.hpp>
#include <gpucontainers/detail/kernels/counters.hpp>
#include <gpucontainers/detail/kernels/cub_call.hpp>
#include <gpucontainers/detail/kernels/search_kernel.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/detail/structures/ragged/long_rows.hpp>
#include <gpucontainers/detail/structures/sort_pairs.hpp>

#include <algorithm>
#include <cstddef>
#include <cub/device/device_segmented_sort.cuh>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class Offset>
struct group_has_long_row {
  /// As if large, so that each thread takes one group.
  static constexpr std::size_t read_bytes = threshold::surveyed_row_group * sizeof(Offset);

  const Offset* offsets;
  std::size_t rows;

  __device__ bool operator()(std::size_t group) const {
    constexpr auto most = static_cast<Offset>(threshold::block_sorted_row);
    const std::size_t first = group * threshold::surveyed_row_group;
    const std::size_t last = (::min)(first + threshold::surveyed_row_group, rows);
    if (offsets[last] - offsets[first] <= most) return false;
    bool found = false;
    for (std::size_t row = first; row < last; ++row)
      found |= offsets[row + 1] - offsets[row] > most;
    return found;
  }
};

template <class Offset>
struct list_long_rows {
  const Offset* offsets;
  row_extent* found;
  unsigned long long* found_count;

  __device__ void operator()(std::size_t row) const {
    const auto first = static_cast<std::size_t>(offsets[row]);
    const std::size_t length = static_cast<std::size_t>(offsets[row + 1]) - first;
    if (length > threshold::block_sorted_row) found[take_ticket(found_count)] = {first, length};
  }
};

/// Waits for the stream if there can be any.
template <class Offset>
std::vector<row_extent> find_long_rows(const bound_stream& on, const Offset* offsets,
                                       std::size_t rows, std::size_t count) {
  const std::size_t most = (std::min)(rows, count / (threshold::block_sorted_row + 1));
  if (most == 0) return {};
  const std::size_t groups = divide_up(rows, threshold::surveyed_row_group);
  if (detail::search_to_host(on, groups, group_has_long_row<Offset>{offsets, rows}) == groups)
    return {};
  // The counter has a place of its own behind the rows, and the unused places stay empty.
  const device_scratch<row_extent> found(on, most + 1);
  backend::set_words(found.get(), 0, 1, (most + 1) * sizeof(row_extent), on.handle);
  detail::for_each_index(
      on, rows,
      list_long_rows<Offset>{offsets, found.get(),
                             reinterpret_cast<unsigned long long*>(found.get() + most)});
  std::vector<row_extent> candidates(most);
  download(on, candidates.data(), found.get(), most * sizeof(row_extent));
  const auto is_unused = [](const row_extent& each) { return each.length == 0; };
  candidates.erase(std::find_if(candidates.begin(), candidates.end(), is_unused), candidates.end());
  keep_long_rows(candidates, count);
  return candidates;
}

/// Makes the rows of `least_long` values or more look empty.
template <class Offset>
struct end_short_rows {
  const Offset* offsets;
  Offset* ends;
  std::size_t least_long;

  __device__ void operator()(std::size_t row) const {
    const auto length = static_cast<std::size_t>(offsets[row + 1] - offsets[row]);
    ends[row] = offsets[length < least_long ? row + 1 : row];
  }
};

/// Copies from place `first` on, but only the places that belong to a row.
template <class Key, class Offset>
struct copy_within_rows {
  const Offset* offsets;
  std::size_t rows;
  std::size_t first;
  const Key* from;
  Key* to;

  __device__ void operator()(std::size_t i) const {
    const std::size_t place = first + i;
    if (place >= static_cast<std::size_t>(offsets[0]) &&
        place < static_cast<std::size_t>(offsets[rows]))
      to[place] = from[place];
  }
};

template <class Key>
struct is_nan_at {
  static constexpr std::size_t read_bytes = sizeof(Key);

  const Key* values;

  __device__ bool operator()(std::size_t i) const { return ::isnan(values[i]); }
};

/// CUB merges short rows by `<`, which loses values beside a NaN. Waits for the stream if there can
/// be one.
template <class Key>
bool has_nan([[maybe_unused]] const bound_stream& on, [[maybe_unused]] const Key* values,
             [[maybe_unused]] std::size_t count) {
  if constexpr (std::is_floating_point_v<Key>) {
    return detail::search_to_host(on, count, is_nan_at<Key>{values}) != count;
  } else {
    return false;
  }
}

/// Waits for the stream, as CUB does to count its kinds of rows. After a failure each row still has
/// its own values.
template <class Key, class Offset, class Compare>
void sort_rows_of_numbers(const bound_stream& on, Key* values, int count, const Offset* offsets,
                          int rows, const Compare& compare) {
  const auto value_count = static_cast<std::size_t>(count);
  const auto row_count = static_cast<std::size_t>(rows);
  std::vector<row_extent> long_rows = detail::find_long_rows(on, offsets, row_count, value_count);
  std::size_t least_long = value_count;
  for (const row_extent& each : long_rows) {
    detail::sort_keys(on, values + each.first, each.length, compare);
    least_long = (std::min)(least_long, each.length);
  }
  const device_scratch<Offset> short_ends(on, long_rows.empty() ? 0 : row_count);
  const Offset* const ends = long_rows.empty() ? offsets + 1 : short_ends.get();
  if (!long_rows.empty()) {
    detail::for_each_index(on, row_count,
                           end_short_rows<Offset>{offsets, short_ends.get(), least_long});
  }

  const device_scratch<Key> spare(on, value_count);
  cub::DoubleBuffer<Key> sides(values, spare.get());
  const auto sort = [&](void* scratch, std::size_t& bytes) {
    if constexpr (is_greater<Compare, Key>) {
      return cub::DeviceSegmentedSort::SortKeysDescending(scratch, bytes, sides, count, rows,
                                                          offsets, ends, on.handle);
    } else {
      return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, sides, count, rows, offsets, ends,
                                                on.handle);
    }
  };
  long_rows.push_back({value_count, 0});
  cub_scratch(on, sort).run(sort);
  if (sides.Current() == values) return;
  std::size_t done = 0;
  for (const row_extent& gap : long_rows) {
    detail::for_each_index(
        on, gap.first - done,
        copy_within_rows<Key, Offset>{offsets, row_count, done, spare.get(), values});
    done = gap.first + gap.length;
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
