// Taking a sort's values along. Narrow ones go with the keys, and wide ones move once at the end.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// The values of a sort that has none.
struct no_values {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<Value, no_values>;

/// What stands for a `T`, so that values of one size share their kernels.
template <class T>
using carried = std::conditional_t<
    sizeof(T) == 4 && alignof(T) == 4, std::uint32_t,
    std::conditional_t<sizeof(T) == 8 && alignof(T) == 8, std::uint64_t, bytes_of<T>>>;

template <class T, std::size_t KeyBytes>
inline constexpr bool is_wide_value =
    sizeof(T) > 8 && KeyBytes * sizeof(T) > threshold::carried_value_bytes;

/// The members of a zip's value side by side. A read from a random place costs a whole sector, so a
/// wide value is then fetched once and not once for each member, in loads of 16 bytes.
template <std::size_t Bytes, std::size_t Alignment>
struct alignas(Alignment) value_row {
  std::uint32_t words[round_up(Bytes, Alignment) / 4];
};

/// The same for a value with copy operations of its own. The padding is written too, since a sector
/// that is written in part must first be read.
template <class T, std::size_t Padding = (0 - sizeof(T)) % 16 / 4>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) object_row {
  T value;
  std::uint32_t padding[Padding] = {};
};
template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) object_row<T, 0> {
  T value;
};

/// Lets the compiler join the small accesses of such copy operations into wide ones.
template <class Row>
GPUCONTAINERS_DETAIL_KERNEL_CODE Row* assume_aligned(Row* row) {
#ifdef __CUDA_ARCH__
  return static_cast<Row*>(__builtin_assume_aligned(row, alignof(Row)));
#else
  return row;
#endif
}

template <class It, class Row>
struct row_reader {
  static constexpr std::size_t read_bytes = sizeof(Row);

  It first;

  GPUCONTAINERS_DETAIL_KERNEL_CODE Row operator()(std::size_t i) const {
    if constexpr (is_bytewise<value_type_of<It>>) {
      const value_type_of<It> value = detail::value_at(first, i);
      Row row{};
      ::memcpy(&row, &value, sizeof value);
      return row;
    } else {
      return {detail::value_at(first, i)};
    }
  }
};

/// Numbers the rows too, if there are positions to sort.
template <class Row, class Position>
struct row_output {
  Row* rows;
  Position* positions;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(std::size_t i, const Row& row) const {
    ::new (static_cast<void*>(detail::assume_aligned(rows + i))) Row(row);
    if (positions != nullptr) positions[i] = static_cast<Position>(i);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void set_size(std::size_t /*count*/) {}
};

template <class T, class Row, class Position>
struct sorted_row_reader {
  static constexpr std::size_t read_bytes = sizeof(Row);

  row_output<Row, Position> from;

  GPUCONTAINERS_DETAIL_KERNEL_CODE T operator()(std::size_t i) const {
    const Row& stored =
        *detail::assume_aligned(from.rows + (from.positions != nullptr ? from.positions[i] : i));
    if constexpr (is_bytewise<T>) {
      const Row row = stored;
      bytes_of<T> value;
      ::memcpy(&value, &row, sizeof value);
      return reinterpret_cast<const T&>(value);
    } else {
      return stored.value;
    }
  }
};

template <class Row, class Position, bool IsWide, class It, class Sort>
void sort_rows_of_values(const bound_stream& on, const It& values, std::size_t count,
                         const Sort& sort) {
  const device_scratch<Row> rows(on, count);
  const device_scratch<Position> positions(on, IsWide ? count : 0);
  const row_output<Row, Position> staged{rows.get(), IsWide ? positions.get() : nullptr};
  detail::write_below(on, {count}, row_reader<It, Row>{values}, staged);
  if constexpr (IsWide) {
    sort(positions.get());
  } else {
    sort(reinterpret_cast<carried<Row>*>(rows.get()));
  }
  detail::write_below(on, {count}, sorted_row_reader<value_type_of<It>, Row, Position>{staged},
                      range_output<It>{values});
}

/// Whether the values are sorted where they are.
template <class It, std::size_t KeyBytes>
inline constexpr bool is_carried_in_place =
    std::is_pointer_v<It>&& is_bytewise<value_type_of<It>> &&
    !is_wide_value<value_type_of<It>, KeyBytes>;

/// Calls `sort(first)` with values that lie side by side, and gives `values` their new order. They
/// are simple values, and a `Position` can count them. None is written before all the scratch
/// memory is there.
template <std::size_t KeyBytes, class Position = std::uint32_t, class It, class Sort>
void carry_values(const bound_stream& on, const It& values, std::size_t count, const Sort& sort) {
  using T = value_type_of<It>;
  if constexpr (!has_values<T>) {
    sort(values);
  } else if constexpr (is_carried_in_place<It, KeyBytes>) {
    sort(reinterpret_cast<carried<T>*>(values));
  } else if constexpr (!is_bytewise<T>) {
    detail::sort_rows_of_values<object_row<T>, Position, true>(on, values, count, sort);
  } else {
    constexpr bool is_wide = is_wide_value<T, KeyBytes>;
    constexpr std::size_t size = round_up(sizeof(T), 4);
    using row = value_row<size, is_wide || size % 16 == 0 ? 16 : size % 8 == 0 ? 8 : 4>;
    if constexpr (std::is_pointer_v<It>) {
      detail::sort_rows_of_values<row, Position, is_wide>(
          on, reinterpret_cast<bytes_of<T>*>(values), count, sort);
    } else {
      detail::sort_rows_of_values<row, Position, is_wide>(on, values, count, sort);
    }
  }
}

/// The same for any count, at the price of compiling the sort twice if the values are wide.
template <std::size_t KeyBytes, class It, class Sort>
void carry_any_values(const bound_stream& on, const It& values, std::size_t count,
                      const Sort& sort) {
  if constexpr (is_wide_value<value_type_of<It>, KeyBytes>) {
    if (count > UINT32_MAX)
      return detail::carry_values<KeyBytes, std::uint64_t>(on, values, count, sort);
  }
  detail::carry_values<KeyBytes>(on, values, count, sort);
}

GPUCONTAINERS_DETAIL_END
