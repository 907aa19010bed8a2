// Writing the offsets and values of ragged rows. Input that has not been checked comes
// with a `fault_sink`, and no number in it leads outside the rows.
#pragma once

#include <gpucontainers/detail/kernels/scan.hpp>
#include <gpucontainers/detail/structures/ragged/row_checks.hpp>
#include <gpucontainers/detail/structures/ragged/row_search.hpp>
#include <gpucontainers/detail/structures/sort_pairs.hpp>

#include <cstddef>
#include <numeric>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// The scan that turns lengths into offsets, none beyond the capacity or the number of `values`:
/// see scan.hpp.
template <class It, class Offset, class Count = device_count<>>
struct lengths_scan {
  using state = std::size_t;
  using storage_type = state;

  It lengths;
  Offset* offsets;
  std::size_t capacity = max_elements<char>;
  fault_sink faults = {};
  /// Any number will do unless `counts_values`.
  Count values{max_elements<char>};
  bool counts_values = false;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i) const {
    const auto length = static_cast<std::size_t>(detail::value_at(lengths, i));
    if (length <= max_elements<char>) return length;
    faults.raise(fault::at(fault_kind::bad_length, i));
    return 0;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static state combine(state a, state b) {
    return a + b < max_elements<char> ? a + b : max_elements<char>;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void write(std::size_t i, state /*before*/, state so_far) const {
    const std::size_t limit = values.get() < capacity ? values.get() : capacity;
    offsets[i + 1] = static_cast<Offset>(so_far < limit ? so_far : limit);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(state all, std::size_t /*count*/) const {
    offsets[0] = 0;
    faults.raise(fault::beyond(all, capacity));
    faults.inherit(values.loss());
    if (counts_values && all != values.get() && !values.loss())
      faults.raise(fault::of_size(fault_kind::wrong_total, all));
  }
};

template <class Offset, class It>
void write_offsets_of_lengths(const bound_stream& on, Offset* offsets, const It& lengths,
                              std::size_t rows) {
  if constexpr (is_read_by_kernel<It>) {
    using scan = lengths_scan<decltype(detail::for_kernel(lengths)), Offset>;
    detail::run_scan(on, {rows}, scan{detail::for_kernel(lengths), offsets});
  } else {
    std::vector<Offset> sums(rows + 1);
    detail::for_each_number(lengths, rows, [&](std::size_t row, std::size_t length) {
      sums[row + 1] = sums[row] + static_cast<Offset>(length);
    });
    detail::upload(on, offsets, sums.data(), sums.size() * sizeof(Offset));
  }
}

template <class Offset, class It>
struct offset_from_zero {
  It given;
  std::size_t first_offset;
  Offset* offsets;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    offsets[i] =
        static_cast<Offset>(static_cast<std::size_t>(detail::value_at(given, i)) - first_offset);
  }
};

/// Writes `count` offsets that have been checked, less the first of them.
template <class Offset, class It>
void write_offsets(const bound_stream& on, Offset* offsets, const It& given, std::size_t count,
                   std::size_t first_offset) {
  if (count == 0) return;
  if (first_offset == 0)
    return detail::write_on_device(on, offsets, given, count, constructing_writer<Offset>{});
  if constexpr (is_read_by_kernel<It>) {
    detail::for_each_index(on, count,
                           offset_from_zero<Offset, kernel_iterator<It>>{detail::for_kernel(given),
                                                                         first_offset, offsets});
  } else {
    std::vector<Offset> moved(count);
    detail::for_each_number(given, count, [&](std::size_t i, std::size_t offset) {
      moved[i] = static_cast<Offset>(offset - first_offset);
    });
    detail::upload(on, offsets, moved.data(), count * sizeof(Offset));
  }
}

template <class Offset>
struct find_row_starts {
  const Offset* sorted_keys;
  std::size_t count;
  Offset* offsets;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t row) const {
    offsets[row] = static_cast<Offset>(detail::count_below(sorted_keys, count, row));
  }
};

/// A key is a row, or `rows` for a value that belongs to none.
template <class T, class Offset>
void sort_into_rows(const bound_stream& on, Offset* keys, T* values, std::size_t count,
                    Offset* offsets, std::size_t rows) {
  detail::sort_pairs(on, keys, values, count, low_bits_order{rows});
  detail::for_each_index(on, rows + 1, find_row_starts<Offset>{keys, count, offsets});
}

/// A counting sort, for where there are no kernels.
template <class T, class Offset, class Keys, class Values>
void group_on_host(const bound_stream& on, T* to, Offset* offsets, std::size_t rows,
                   const Keys& keys, const Values& values, std::size_t count) {
  std::vector<std::size_t> places(count);
  std::vector<Offset> starts(rows + 1);
  detail::for_each_number(keys, count, [&](std::size_t i, std::size_t row) {
    places[i] = row;
    ++starts[row + 1];
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  detail::upload(on, offsets, starts.data(), starts.size() * sizeof(Offset));
  for (std::size_t& place : places) place = static_cast<std::size_t>(starts[place]++);
  host_scratch<T> grouped(count);
  detail::for_each_on_host(values, count, [&](std::size_t i, const auto& value) {
    ::new (static_cast<void*>(grouped.get() + places[i])) T(detail::argument_for<T>(value));
  });
  detail::upload(on, to, grouped.get(), count * sizeof(T));
}

/// Puts each of `count` values, at least one, in the row that its key names, in their order.
template <class T, class Offset, class Keys, class Values>
void group_by_keys(const bound_stream& on, T* to, Offset* offsets, std::size_t rows,
                   const Keys& keys, const Values& values, std::size_t count) {
  if constexpr (has_kernels) {
    const device_scratch<Offset> sorted(on, count);
    detail::write_on_device(on, sorted.get(), keys, count, constructing_writer<Offset>{});
    detail::write_on_device(on, to, values, count, constructing_writer<T>{});
    detail::sort_into_rows(on, sorted.get(), to, count, offsets, rows);
  } else {
    detail::group_on_host(on, to, offsets, rows, keys, values, count);
  }
}

/// Rows that are ranges, end to end on the host. Waits for the streams of those that have any.
template <class T>
struct flattened_rows {
  template <class Nested>
  explicit flattened_rows(Nested& nested) {
    for (auto&& row : nested) {
      lengths.push_back(detail::length_of(row));
      detail::for_each_on_host(detail::first_of(row), lengths.back(),
                               [&](std::size_t /*i*/, const auto& value) {
                                 values.push_back(detail::argument_for<T>(value));
                               });
    }
  }

  std::vector<std::size_t> lengths;
  std::vector<T> values;
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
