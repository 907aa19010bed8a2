// Rows of any length, as values and offsets.
#pragma once

#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/structures/columns/column_block.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>
#include <gpucontainers/detail/structures/ragged/row_building.hpp>
#include <gpucontainers/detail/structures/ragged/row_iterator.hpp>
#include <gpucontainers/detail/structures/ragged/sort_rows.hpp>
#include <gpucontainers/detail/structures/results/grid_reductions.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/stream.hpp>

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <ostream>
#include <stdexcept>
#include <type_traits>
#include <vector>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class Nested>
using inner_iterator = iterator_of<reference_of<iterator_of<Nested>>>;

template <class T, class Offset>
std::vector<std::vector<T>> rows_on_host(const ragged_view<const T, Offset>& view) {
  const auto values =
      make_foreign_vector<std::vector<T>>(view.values().begin(), view.values().size());
  const auto offsets =
      make_foreign_vector<std::vector<Offset>>(view.offsets().begin(), view.offsets().size());
  std::vector<std::vector<T>> rows(view.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].assign(advanced(values.begin(), static_cast<std::size_t>(offsets[row])),
                     advanced(values.begin(), static_cast<std::size_t>(offsets[row + 1])));
  }
  return rows;
}

}  // namespace detail

/// Rows of trivially copyable values, end to end, with `rows() + 1` offsets that rise from zero:
/// the layout of a CSR matrix, of CUB's segments and of an Arrow list. `detail::column_block` has
/// the other members. The comments use one term:
///
/// - **Checked:** it takes host or device ranges, its own included, and waits for the stream if the
///   device has to look at them. It throws `std::invalid_argument` or `std::out_of_range` with the
///   place of the first bad number, `std::length_error` if an `Offset` cannot count the values or
///   the rows, and growth errors. The vector is then unchanged, or if CUDA failed to copy new rows
///   into its block, empty.
///
///     auto graph = ragged_vector<int>::from_keys(nodes, edge_sources, edge_targets);
///     sort_rows(graph);
///     kernel<<<blocks, threads>>>(graph.view());
template <class T, class Offset = int, class A = device_allocator<T>>
class ragged_vector : public detail::column_block<A, T, Offset> {
  using base = detail::column_block<A, T, Offset>;
  using queue = detail::queue;
  using build = detail::this_build;
  using lists = std::initializer_list<std::initializer_list<T>>;
  static_assert(std::is_integral_v<Offset> && (sizeof(Offset) == 4 || sizeof(Offset) == 8),
                "gpucontainers: offsets are integers of 32 or 64 bits");

  template <class Nested>
  using if_nested =
      detail::require_per_compiler<detail::is_detected<detail::inner_iterator, const Nested> &&
                                   !std::is_base_of_v<base, Nested>>;

 public:
  using element_type = T;
  using offset_type = Offset;
  using size_type = std::size_t;
  using view_type = ragged_view<T, Offset>;
  using const_view_type = ragged_view<const T, Offset>;

  using iterator = detail::row_iterator<T, Offset>;
  using const_iterator = detail::row_iterator<const T, Offset>;

  using base::base;

  /// No rows, and blocking. Makes no CUDA call, and throws only what `A()` does.
  ragged_vector() = default;
  /// From a host range of ranges. Waits. Checked.
  template <class Nested, if_nested<Nested> = nullptr>
  explicit ragged_vector(const Nested& nested, const A& allocator = A()) : base(allocator) {
    assign_range(nested);
  }
  /// Waits. Checked.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  ragged_vector(lists nested, const A& allocator = A()) : base(allocator) { assign_range(nested); }
  /// From a host range of ranges. Ordered. Checked.
  template <class Nested, if_nested<Nested> = nullptr>
  ragged_vector(stream_ref stream, const Nested& nested, const A& allocator = A())
      : base(stream, allocator) {
    assign_range(nested);
  }
  /// Ordered. Checked.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  ragged_vector(stream_ref stream, lists nested, const A& allocator = A())
      : base(stream, allocator) {
    assign_range(nested);
  }
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(ragged_vector, std::size_t, A);

  // `from_lengths`, `from_offsets` and `from_keys` take an optional stream, and then what the
  // `assign_` of that name does. They wait and throw as it does.
#define GPUCONTAINERS_DETAIL_FACTORY(from, assign)                         \
  template <class First, class... Rest, class = build>                     \
  [[nodiscard]] static ragged_vector from(First&& first, Rest&&... rest) { \
    ragged_vector result;                                                  \
    if constexpr (detail::is_stream<First>) {                              \
      result.set_stream(first);                                            \
      result.assign(detail::argument_for<size_type>(rest)...);             \
    } else {                                                               \
      result.assign(detail::argument_for<size_type>(first), rest...);      \
    }                                                                      \
    return result;                                                         \
  }
  GPUCONTAINERS_DETAIL_FACTORY(from_lengths, assign_lengths)
  GPUCONTAINERS_DETAIL_FACTORY(from_offsets, assign_offsets)
  GPUCONTAINERS_DETAIL_FACTORY(from_keys, assign_keys)
#undef GPUCONTAINERS_DETAIL_FACTORY

  /// Replaces the rows with those of a host range of ranges. Ordered. Checked.
  template <class Nested, if_nested<Nested> = nullptr>
  void assign_range(const Nested& nested) {
    const detail::flattened_rows<T> flat(nested);
    assign_lengths(flat.lengths, flat.values);
  }

  /// Replaces the rows with ones of these lengths, value-initialised. Ordered. Checked.
  template <class Lengths, detail::if_ranges<Lengths> = nullptr>
  void assign_lengths(Lengths&& lengths) {
    const size_type count = sum_of(lengths);
    const auto zeros = [&](const queue& on, T* to) { detail::fill_values(on, to, T(), count); };
    build_from_lengths(lengths, count, zeros);
  }
  /// The same with values, of which there must be as many as the lengths add up to.
  template <class Lengths, class Values, detail::if_ranges<Lengths, Values> = nullptr>
  void assign_lengths(Lengths&& lengths, Values&& values) {
    const size_type count = sum_of(lengths);
    if (count != detail::length_of(values)) {
      detail::throw_error<std::invalid_argument>(
          "the lengths add up to %zu but there are %zu values", count, detail::length_of(values));
    }
    const auto write_values = [&](const queue& on, T* to) { write(on, to, values, count); };
    build_from_lengths(lengths, count, write_values, detail::first_of(values));
  }

  /// Replaces the rows: row `r` has the values from `offsets[r]` up to `offsets[r + 1]`. Ordered.
  /// Checked.
  template <class Offsets, class Values, detail::if_ranges<Offsets, Values> = nullptr>
  void assign_offsets(Offsets&& offsets, Values&& values) {
    const size_type length = detail::length_of(offsets);
    const size_type count = detail::length_of(values);
    check_countable(count, length == 0 ? 0 : length - 1);
    detail::check_offsets(queue_to_check_on(), detail::first_of(offsets), length, count);
    const auto write_both = [&](const queue& on, T* to, Offset* starts) {
      write(on, to, values, count);
      write(on, starts, offsets, length);
    };
    this->rebuild({count, length}, write_both, detail::first_of(offsets), detail::first_of(values));
  }

  /// Replaces the rows with `row_count` new ones, and puts each value in the row that its key
  /// names. The keys need not be sorted, and each row keeps its values' order. Ordered. Checked.
  template <class Keys, class Values, detail::if_ranges<Keys, Values> = nullptr>
  void assign_keys(size_type row_count, Keys&& keys, Values&& values) {
    const size_type count = detail::common_length(keys, values);
    check_countable(count, row_count);
    detail::check_row_numbers(queue_to_check_on(), detail::first_of(keys), count, row_count);
    const auto group = [&](const queue& on, T* to, Offset* starts) {
      if (count == 0) return detail::fill_values(on, starts, Offset(), row_count + 1);
      detail::group_by_keys(on, to, starts, row_count, detail::first_of(keys),
                            detail::first_of(values), count);
    };
    this->rebuild({count, row_count + 1}, group, detail::first_of(keys), detail::first_of(values));
  }

  /// Appends a host or device range as a row. Ordered. Checked.
  template <class Range, detail::if_ranges<Range> = nullptr>
  void push_back(Range&& new_row) {
    const size_type start = values().size();
    const size_type length = detail::length_of(new_row);
    check_countable(start + length, rows() + 1);
    const auto append = [&](const queue& on, T* to, Offset* starts) {
      const Offset bounds[] = {static_cast<Offset>(start), static_cast<Offset>(start + length)};
      write(on, to + start, new_row, length);
      if (offsets().empty()) detail::upload_value(on, starts, &bounds[0], sizeof(Offset));
      detail::upload_value(on, starts + rows() + 1, &bounds[1], sizeof(Offset));
    };
    this->extend({start + length, rows() + 2}, append, detail::first_of(new_row));
  }
  /// The same for a list.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void push_back(std::initializer_list<T> new_row) {
    push_back(iterator_range(new_row.begin(), new_row.size()));
  }
  /// Makes room for so many rows and values. Ordered. Checked.
  void reserve(size_type row_count, size_type value_count) {
    check_countable(value_count, row_count);
    this->reserve_columns({value_count, row_count + 1});
  }

  /// A copy. Waits for the stream. Throws `cuda_error` and `std::bad_alloc`.
  operator std::vector<std::vector<T>>() const { return detail::rows_on_host(view()); }

  // These are the view's, and never throw or wait. There are no offsets at all before the first
  // assignment or row, and after `clear()`.
  [[nodiscard]] view_type view() noexcept { return {values(), offsets()}; }
  [[nodiscard]] const_view_type view() const noexcept { return {values(), offsets()}; }
  [[nodiscard]] size_type rows() const noexcept { return view().rows(); }
  /// The same as `rows()`.
  [[nodiscard]] size_type size() const noexcept { return rows(); }
  [[nodiscard]] bool empty() const noexcept { return rows() == 0; }
  [[nodiscard]] device_span<T> values() noexcept { return this->template column_span<0>(); }
  [[nodiscard]] device_span<const T> values() const noexcept {
    return this->template column_span<0>();
  }
  [[nodiscard]] device_span<const Offset> offsets() const noexcept {
    return this->template column_span<1>();
  }

  // The rows as spans, for the host. Reading the first fetches the offsets of all, and waits for
  // the stream. These throw only `std::bad_alloc`.

  [[nodiscard]] iterator begin() { return {view(), 0}; }
  [[nodiscard]] const_iterator begin() const { return {view(), 0}; }
  [[nodiscard]] iterator end() { return {view(), rows()}; }
  [[nodiscard]] const_iterator end() const { return {view(), rows()}; }

  // Each waits for the stream, and throws `std::out_of_range` and `cuda_error`.
  [[nodiscard]] device_span<T> row(size_type index) { return view().row(index); }
  [[nodiscard]] device_span<const T> row(size_type index) const { return view().row(index); }
  device_span<T> operator[](size_type index) { return row(index); }
  device_span<const T> operator[](size_type index) const { return row(index); }

  /// Exchanges the rows, the modes and the streams. Throws as a vector's does. Never waits.
  void swap(ragged_vector& other) { this->swap_block(other); }
  /// As the member.
  friend void swap(ragged_vector& a, ragged_vector& b) { a.swap(b); }

  /// Waits for both streams. Throws `cuda_error`.
  template <class B, class = build>
  bool operator==(const ragged_vector<T, Offset, B>& other) const {
    return (empty() && other.empty()) || this->has_same_columns(other);
  }
  /// Waits and throws as `==` does.
  template <class B, class = build>
  bool operator!=(const ragged_vector<T, Offset, B>& other) const {
    return !(*this == other);
  }

 private:
  /// What `to_host` gives.
  friend std::vector<std::vector<T>> copy_to_host(const ragged_vector& self) { return self; }

  static void check_countable(size_type count, size_type row_count) {
    constexpr size_type highest =
        std::min<size_type>((std::numeric_limits<Offset>::max)(), detail::max_elements<Offset> - 1);
    if (count <= highest && row_count <= highest) return;
    detail::throw_error<std::length_error>(
        "%zu values in %zu rows exceed the limit of %zu for %zu-bit offsets", count, row_count,
        highest, 8 * sizeof(Offset));
  }

  template <class U, class Range, class = build>
  static void write(const queue& on, U* to, Range& range, size_type count) {
    if (count == 0) return;
    detail::write_on_device(on, to, detail::first_of(range), count,
                            detail::constructing_writer<U>{});
  }

  [[nodiscard]] queue queue_to_check_on() const {
    return this->own_queue().bound().waiting_in_scope();
  }

  template <class Lengths, class = build>
  size_type sum_of(Lengths& lengths) const {
    return detail::check_lengths(queue_to_check_on(), detail::first_of(lengths),
                                 detail::length_of(lengths));
  }

  template <class Lengths, class WriteValues, class... Its>
  void build_from_lengths(Lengths& lengths, size_type count, const WriteValues& write_values,
                          const Its&... sources) {
    const size_type row_count = detail::length_of(lengths);
    check_countable(count, row_count);
    const auto write_both = [&](const queue& on, T* to, Offset* starts) {
      if (count != 0) write_values(on, to);
      detail::write_offsets_of_lengths(on, starts, detail::first_of(lengths), row_count);
    };
    this->rebuild({count, row_count + 1}, write_both, detail::first_of(lengths), sources...);
  }
};

/// Prints a row to a line. Waits for the stream. Throws `cuda_error`.
template <class T, class Offset, detail::if_printable<T> = 0>
std::ostream& operator<<(std::ostream& out, const ragged_view<T, Offset>& view) {
  using value = std::remove_const_t<T>;
  const std::streamsize width = out.width(0);
  const char* before_row = "[";
  out << '[';
  for (const std::vector<value>& row : detail::rows_on_host<value, Offset>(view)) {
    out << std::exchange(before_row, ",\n [");
    for (std::size_t i = 0; i < row.size(); ++i) {
      detail::print_cell<value>(out << (i == 0 ? "" : ", "), row[i], width);
    }
    out << ']';
  }
  return out << ']';
}

/// Prints its view.
template <class T, class Offset, class A, detail::if_printable<T> = 0>
std::ostream& operator<<(std::ostream& out, const ragged_vector<T, Offset, A>& rows) {
  return out << rows.view();
}

GPUCONTAINERS_NAMESPACE_END
