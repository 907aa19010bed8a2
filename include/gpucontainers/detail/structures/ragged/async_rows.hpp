// Rebuilding ragged rows in the block that they have, from numbers that the host never sees.
#pragma once

#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/structures/ragged/row_building.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Each member queues its steps. Their sources are iterators that a kernel can read.
template <class T, class Offset>
struct async_rows {
  bound_stream on;
  T* values;
  std::size_t capacity;
  Offset* offsets;
  std::size_t rows;
  row_faults* faults;

  template <class Count, class Keys, class Values>
  void assign_keys(const Count& count, const Keys& keys, const Values& from) const {
    check_row_number_type<Keys>();
    const std::size_t places = (std::min)(count.most, capacity);
    const device_scratch<Offset> sorted(on, places);
    detail::for_each_index(on, std::max<std::size_t>(places, 1),
                           take_keyed_value<T, Offset, Keys, Values, Count>{
                               keys, from, count, capacity, rows, sorted.get(), values, faults});
    detail::sort_into_rows(on, sorted.get(), values, places, offsets, rows);
  }

  template <class Lengths>
  void assign_lengths(const Lengths& lengths) const {
    check_row_number_type<Lengths>();
    detail::run_scan(on, {rows}, lengths_scan<Lengths, Offset>{lengths, offsets, capacity, faults});
    if (capacity != 0) detail::fill_values(on, values, T(), capacity);
  }

  template <class Lengths, class Count, class Values>
  void assign_lengths(const Lengths& lengths, const Count& count, const Values& from) const {
    check_row_number_type<Lengths>();
    detail::run_scan(
        on, {rows},
        lengths_scan<Lengths, Offset, Count>{lengths, offsets, capacity, faults, count, true});
    detail::write_below(on, count & device_count<>{capacity}, plain_terms<Values>{from},
                        range_output<T*>{values});
  }
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
