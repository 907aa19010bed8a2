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

/// An iterator's integers as row numbers.
template <class It>
struct row_numbers {
  It first;

  GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t operator[](std::size_t i) const {
    return static_cast<std::size_t>(detail::value_at(first, i));
  }
};

/// Values with keys that nobody has checked, and the places that they go to.
template <class T, class Keys, class Values, class Count>
struct keyed_values {
  row_numbers<Keys> keys;
  Values values;
  Count count;
  std::size_t capacity;
  std::size_t rows;
  T* to;
  fault_sink faults;

  /// Writes value `i` if there is one, and returns how many there are.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t take(std::size_t i) const {
    const std::size_t given = count.get();
    if (i == 0) {
      faults.raise(fault::beyond(given, capacity));
      faults.inherit(count.loss());
    }
    const std::size_t size = given < capacity ? given : capacity;
    if (i < size)
      ::new (static_cast<void*>(to + i)) T(detail::argument_for<T>(detail::value_at(values, i)));
    return size;
  }

  /// `rows` for a key that names none.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t row_of(std::size_t i) const {
    const std::size_t row = keys[i];
    if (row < rows) return row;
    faults.raise(fault::at(fault_kind::bad_key, i));
    return rows;
  }
};

/// Fills place `i` for `sort_into_rows`.
template <class T, class Offset, class Source>
struct take_keyed_value {
  Source from;
  std::size_t places;
  Offset* keys_to;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    const bool is_given = i < from.take(i);
    if (i >= places) return;
    if (!is_given) reinterpret_cast<bytes_of<T>&>(from.to[i]) = {};
    keys_to[i] = static_cast<Offset>(is_given ? from.row_of(i) : from.rows);
  }
};

/// Takes value `i` and finds offset `i`. A bisection gives offsets that rise whatever the keys are.
template <class Offset, class Source>
struct take_sorted_value {
  Source from;
  Offset* offsets;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    const std::size_t size = from.take(i);
    if (i < size && from.row_of(i) < (i != 0 ? from.keys[i - 1] : 0))
      from.faults.raise(fault::at(fault_kind::unsorted_key, i));
    if (i <= from.rows) offsets[i] = static_cast<Offset>(detail::count_below(from.keys, size, i));
  }
};

/// Offsets that nobody has checked, in device memory.
template <class Given>
struct given_offsets {
  const Given* first;
  std::size_t rows;
  std::size_t values;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t at(std::size_t i) const {
    return static_cast<std::size_t>(first[i]);
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE named_values named() const {
    return {at(0), at(rows), values};
  }
};

/// The scan that makes them rise from zero: see scan.hpp. A bad one leaves its row empty.
template <class Given, class Offset>
struct offsets_scan {
  using state = Offset;
  using storage_type = state;

  given_offsets<Given> given;
  Offset* offsets;
  fault_sink faults;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i) const {
    const named_values named = given.named();
    const std::size_t offset = given.at(i);
    const bool is_within =
        named.are_there() && offset >= named.first_offset && offset <= named.last_offset;
    const bool is_bad = named.are_there() ? !is_within || (i != 0 && offset < given.at(i - 1))
                                          : i == given.rows || offset >= max_elements<char>;
    if (is_bad) faults.raise(fault::at(fault_kind::bad_offset, i));
    return is_within ? static_cast<Offset>(offset - named.first_offset) : 0;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static state combine(state a, state b) { return a < b ? b : a; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void write(std::size_t i, state /*before*/, state so_far) const {
    offsets[i] = so_far;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void finish(state /*all*/, std::size_t /*count*/) {}
};

/// The values that are not in their places once all that were given have been copied.
template <class Given>
struct misplaced_values {
  std::size_t most;
  given_offsets<Given> given;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t get() const {
    const named_values named = given.named();
    return named.are_there() && named.start() != 0 ? named.count() : 0;
  }
};

template <class T, class Given, class Values>
struct take_named_value {
  given_offsets<Given> given;
  Values values;
  T* to;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    ::new (static_cast<void*>(to + i))
        T(detail::argument_for<T>(detail::value_at(values, given.at(0) + i)));
  }
};

/// Each member queues its steps. Its sources are iterators that a kernel can read.
template <class T, class Offset>
struct async_rows {
  bound_stream on;
  T* values;
  std::size_t capacity;
  Offset* offsets;
  std::size_t rows;
  fault_sink faults;

  template <class Count, class Keys, class Values>
  void assign_keys(const Count& count, const Keys& keys, const Values& from) const {
    check_row_number_type<Keys>();
    const std::size_t places = (std::min)(count.most, capacity);
    const device_scratch<Offset> sorted(on, places);
    using source_type = keyed_values<T, Keys, Values, Count>;
    const source_type source{{keys}, from, count, capacity, rows, values, faults};
    detail::for_each_index(on, std::max<std::size_t>(places, 1),
                           take_keyed_value<T, Offset, source_type>{source, places, sorted.get()});
    detail::sort_into_rows(on, sorted.get(), values, places, offsets, rows);
  }

  template <class Count, class Keys, class Values>
  void assign_sorted_keys(const Count& count, const Keys& keys, const Values& from) const {
    check_row_number_type<Keys>();
    using source_type = keyed_values<T, Keys, Values, Count>;
    const source_type source{{keys}, from, count, capacity, rows, values, faults};
    detail::for_each_index<1>(on, (std::max)((std::min)(count.most, capacity), rows + 1),
                              take_sorted_value<Offset, source_type>{source, offsets});
  }

  /// The sources are any iterators, since a copy is quicker than a kernel over the link.
  template <class Offsets, class Values>
  void assign_offsets(const Offsets& first, const Values& from, std::size_t count) const {
    check_row_number_type<Offsets>();
    using Given = value_type_of<Offsets>;
    const device_scratch<Given> copied(on, rows + 1);
    detail::write_on_device(on, copied.get(), first, rows + 1, constructing_writer<Given>{});
    const given_offsets<Given> given{copied.get(), rows, count};
    const auto place_values = [&](const auto& ready) {
      detail::for_each_below(
          on, misplaced_values<Given>{count, given},
          take_named_value<T, Given, remove_cvref_t<decltype(ready)>>{given, ready, values});
    };
    if (count != 0) {
      detail::write_on_device(on, values, from, count, constructing_writer<T>{});
      if constexpr (is_kernel_readable<Values>) {
        place_values(detail::for_kernel(from));
      } else {
        const device_scratch<T> again(on, count);
        backend::copy(again.get(), values, count * sizeof(T), on.handle);
        place_values(again.get());
      }
    }
    detail::run_scan(on, {rows + 1}, offsets_scan<Given, Offset>{given, offsets, faults});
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
