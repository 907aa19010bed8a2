// Rows of any length, as values and offsets.
#pragma once

#include <gpucontainers/detail/algorithms/grid_reductions.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/structures/columns/column_block.hpp>
#include <gpucontainers/detail/structures/ragged/async_rows.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>
#include <gpucontainers/detail/structures/ragged/row_iterator.hpp>
#include <gpucontainers/detail/structures/ragged/sort_rows.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/stream.hpp>

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <ostream>
#include <stdexcept>
#include <type_traits>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN
template <class T, class Offset>
inline default_label elements_label<T, Offset, fault>{signature_with<T>, signature_with<double>};
GPUCONTAINERS_RUNTIME_END

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class Nested>
using inner_iterator = iterator_of<reference_of<iterator_of<Nested>>>;

template <class T, class Offset>
std::vector<std::vector<T>> rows_on_host(const ragged_view<const T, Offset>& view) {
  gpucontainers_check_damage(view, {});
  if (view.empty()) return {};
  const auto offsets = detail::make_foreign_vector<std::vector<Offset>>(view.offsets().begin(),
                                                                        view.offsets().size());
  const auto place_of = [&](std::size_t row) {
    return static_cast<std::size_t>(offsets[row] - offsets.front());
  };
  const auto values = detail::make_foreign_vector<std::vector<T>>(
      detail::advanced(view.values().begin(), static_cast<std::size_t>(offsets.front())),
      place_of(view.rows()));
  std::vector<std::vector<T>> rows(view.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].assign(detail::advanced(values.begin(), place_of(row)),
                     detail::advanced(values.begin(), place_of(row + 1)));
  }
  return rows;
}

}  // namespace detail

/// Rows of trivially copyable values, end to end, with `rows() + 1` offsets that rise from zero:
/// the layout of a CSR matrix, of CUB's segments and of an Arrow list. `detail::column_block` has
/// the other members. The comments use two terms:
///
/// - **Checked:** it takes host or device ranges, its own included, and waits for the stream if the
///   device has to look at them. It throws `std::invalid_argument` or `std::out_of_range` with the
///   place of the first bad number, `std::length_error` if an `Offset` cannot count the values or
///   the rows, and growth errors. The vector is then unchanged, or if CUDA failed to copy new rows
///   into its block, empty.
/// - **A host read:** once an `_async` member has been called, only the device knows the rows'
///   sizes, until `clear()`. A host read then waits for the stream, and throws `cuda_error` and,
///   until there are new rows, what the checked form would have thrown for the last rebuild.
///
///     auto graph = ragged_vector<int>::from_keys(nodes, edge_sources, edge_targets);
///     sort_rows(graph);
///     kernel<<<blocks, threads>>>(graph.view());
template <class T, class Offset = int, class A = device_allocator<T>>
class ragged_vector : public detail::column_block<A, T, Offset, detail::fault> {
  using base = detail::column_block<A, T, Offset, detail::fault>;
  using bound_stream = detail::bound_stream;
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
  /// Empty rows with room for `capacity` values, ready for the `_async` members. Waits. Checked.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  ragged_vector(size_type row_count, size_type capacity, const A& allocator = A())
      : base(allocator) {
    make_empty_rows(row_count, capacity);
  }
  /// The same on a stream. Ordered. Checked.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  ragged_vector(stream_ref stream, size_type row_count, size_type capacity,
                const A& allocator = A())
      : base(stream, allocator) {
    make_empty_rows(row_count, capacity);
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
    const auto zeros = [&](const bound_stream& on, T* to) {
      detail::fill_values(on, to, T(), count);
    };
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
    const auto write_values = [&](const bound_stream& on, T* to) { write(on, to, values, count); };
    build_from_lengths(lengths, count, write_values, detail::first_of(values));
  }

  /// Replaces the rows: row `r` has the values from `offsets[r]` up to `offsets[r + 1]`. For a
  /// slice of a larger array, whose offsets do not start at zero, give all that array's values or
  /// exactly the slice's. Ordered. Checked.
  template <class Offsets, class Values, detail::if_ranges<Offsets, Values> = nullptr>
  void assign_offsets(Offsets&& offsets, Values&& values) {
    const size_type length = detail::length_of(offsets);
    check_countable(0, length == 0 ? 0 : length - 1);
    const auto named = detail::check_offsets(stream_to_check_on(), detail::first_of(offsets),
                                             length, detail::length_of(values));
    check_countable(named.count(), length == 0 ? 0 : length - 1);
    const iterator_range taken(detail::advanced(detail::first_of(values), named.start()),
                               named.count());
    const auto write_both = [&](const bound_stream& on, T* to, Offset* starts) {
      write(on, to, taken, named.count());
      detail::write_offsets(on, starts, detail::first_of(offsets), length, named.first_offset);
    };
    replace(named.count(), length, write_both, detail::first_of(offsets), detail::first_of(values));
  }

  /// Replaces the rows with `row_count` new ones, and puts each value in the row that its key
  /// names. The keys need not be sorted, and each row keeps its values' order. Ordered. Checked.
  template <class Keys, class Values, detail::if_ranges<Keys, Values> = nullptr>
  void assign_keys(size_type row_count, Keys&& keys, Values&& values) {
    const size_type count = detail::common_length(keys, values);
    check_countable(count, row_count);
    detail::check_row_numbers(stream_to_check_on(), detail::first_of(keys), count, row_count);
    const auto group = [&](const bound_stream& on, T* to, Offset* starts) {
      if (count == 0) return detail::fill_values(on, starts, Offset(), row_count + 1);
      detail::group_by_keys(on, to, starts, row_count, detail::first_of(keys),
                            detail::first_of(values), count);
    };
    replace(count, row_count + 1, group, detail::first_of(keys), detail::first_of(values));
  }

  // The `_async` members never wait in stream-ordered mode. A bad key or length costs only its own
  // value or row, and what does not fit is left out. Either is a fault of the stream, as the
  // overflow of a `bounded_vector` is. They need nvcc or the host back end. They throw
  // `std::invalid_argument` for sizes that the host knows to differ and for a source in this
  // vector, and growth errors. The first call on a vector that was not made for them may take a new
  // block, so it cannot be captured.

  /// Rows as in `assign_offsets`. It copies all the values that it is given, and grows to hold
  /// them. After a bad offset they may be in any rows, or in none. Ordered.
  template <class Offsets, class Values, detail::if_ranges<Offsets, Values> = nullptr>
  void assign_offsets_async(Offsets&& offsets, Values&& values) {
    static_assert(!detail::is_bounded<Offsets> && !detail::is_bounded<Values>,
                  "gpucontainers: assign_offsets_async takes ranges whose sizes the host knows");
    const size_type length = detail::length_of(offsets);
    const size_type count = detail::length_of(values);
    detail::check_has_offsets(length, count);
    if (length == 0) return assign_offsets(offsets, values);
    check_countable(count, length - 1);
    const auto first_offset = detail::first_of(offsets);
    const auto first_value = detail::first_of(values);
    rebuild_async(
        {(std::max)(count, capacity()), length, 1},
        [&](const async_rows& to) { to.assign_offsets(first_offset, first_value, count); },
        first_offset, first_value);
  }

  // The others keep the number of rows and the capacity, and throw `append_overflow` at once if the
  // host knows that the values do not fit. They take bounded vectors, and beside a range a constant
  // or counting iterator.

  /// Rows as in `assign_keys`. Its time follows the capacity of a bounded source. Ordered.
  template <class Keys, class Values, detail::if_sources<Keys, Values> = nullptr>
  void assign_keys_async(Keys&& keys, Values&& values) {
    refill_by_keys(keys, values,
                   [](const async_rows& to, const auto&... from) { to.assign_keys(from...); });
  }
  /// The same for keys that rise, with no sort. A key that is below the one before is a fault, and
  /// after any bad key the values may be in any rows.
  template <class Keys, class Values, detail::if_sources<Keys, Values> = nullptr>
  void assign_sorted_keys_async(Keys&& keys, Values&& values) {
    refill_by_keys(keys, values, [](const async_rows& to, const auto&... from) {
      to.assign_sorted_keys(from...);
    });
  }
  /// Rows as in `assign_lengths`, with a length for each row. Ordered.
  template <class Lengths, detail::if_ranges<Lengths> = nullptr>
  void assign_lengths_async(Lengths&& lengths) {
    const auto work = [&](const async_rows& to, const auto& from) { to.assign_lengths(from); };
    refill_async(work, lengths_of_rows(lengths));
  }
  /// The same with values.
  template <class Lengths, class Values, detail::if_ranges<Lengths, Values> = nullptr>
  void assign_lengths_async(Lengths&& lengths, Values&& values) {
    const auto count = detail::count_of(values);
    if (!detail::is_bounded<Values>) check_fits(count.most);
    const auto work = [&](const async_rows& to, const auto& sizes, const auto& from) {
      to.assign_lengths(sizes, count, from);
    };
    refill_async(work, lengths_of_rows(lengths),
                 iterator_range(detail::first_of(values), count.most));
  }

  /// Appends a host or device range as a row. It is a host read first. Ordered. Checked.
  template <class Range, detail::if_ranges<Range> = nullptr>
  void push_back(Range&& new_row) {
    const size_type start = values().size();
    const size_type length = detail::length_of(new_row);
    check_countable(start + length, rows() + 1);
    const auto append = [&](const bound_stream& on, T* to, Offset* starts, fault* /*kept*/) {
      const Offset bounds[] = {static_cast<Offset>(start), static_cast<Offset>(start + length)};
      write(on, to + start, new_row, length);
      if (offsets().empty()) detail::upload_value(on, starts, &bounds[0], sizeof(Offset));
      detail::upload_value(on, starts + rows() + 1, &bounds[1], sizeof(Offset));
    };
    this->extend(sizes_for(start + length, rows() + 2), append, detail::first_of(new_row));
  }
  /// The same for a list.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void push_back(std::initializer_list<T> new_row) {
    push_back(iterator_range(new_row.begin(), new_row.size()));
  }

  /// Keeps the memory. The stream still reports a fault, since other work may have used the rows.
  /// Never throws or waits.
  void clear() noexcept { base::clear(); }

  // The next three never throw for a fault, and withdraw the vector's from its stream.

  /// Makes room for so many rows and values, and keeps the rows as they are. Ordered, but it waits
  /// for the stream if the sizes are on the device. Checked.
  void reserve(size_type row_count, size_type value_count) {
    check_countable(value_count, row_count);
    const detail::named_call call = detail::not_hearing("reserve");
    if (!detail::is_replayed(this->own_stream()) && overflowed())
      *this->template column_span<2>().begin() = fault{};
    this->reserve_columns({value_count, row_count + 1, 1});
    if (is_sized_on_device()) this->set_sizes(sizes_for(0, offsets().size()));
  }
  /// Whether a host read would throw for a fault, had none been allowed. Waits for the stream if
  /// the sizes are on the device. Throws `cuda_error`.
  [[nodiscard]] bool overflowed() const {
    const bool is_damaged = view().overflowed();
    return (is_sized_on_device() && this->faults().withdraw()) || is_damaged;
  }
  /// From now on nothing throws for the faults of the `_async` members. Never waits. Throws
  /// `out_of_memory` and `cuda_error`.
  void allow_overflow() { this->faults_with_slot().allow(); }

  /// A copy. It is a host read, and always waits. Throws `cuda_error` and `std::bad_alloc`.
  operator std::vector<std::vector<T>>() const {
    return detail::rows_on_host<T, Offset>(read_view());
  }

  /// All the rows, end to end. A host read.
  [[nodiscard]] device_span<T> values() { return places().first(value_count()); }
  /// A host read.
  [[nodiscard]] device_span<const T> values() const { return places().first(value_count()); }
  /// How many values there is room for. Never throws or waits.
  [[nodiscard]] size_type capacity() const noexcept {
    return is_sized_on_device() ? places().size() : this->capacities()[0];
  }

  // These are the view's, and never throw or wait. There are no offsets at all before the first
  // assignment or row, and after `clear()`.
  [[nodiscard]] view_type view() noexcept { return writable_view(); }
  [[nodiscard]] const_view_type view() const noexcept { return writable_view(); }
  [[nodiscard]] size_type rows() const noexcept { return view().rows(); }
  /// The same as `rows()`.
  [[nodiscard]] size_type size() const noexcept { return rows(); }
  [[nodiscard]] bool empty() const noexcept { return rows() == 0; }
  [[nodiscard]] device_span<const Offset> offsets() const noexcept {
    return this->template column_span<1>();
  }

  // The rows as spans, for the host. Reading the first fetches the offsets of all, and waits for
  // the stream. `begin` is a host read, and these throw `std::bad_alloc`.

  [[nodiscard]] iterator begin() { return {read_view(), 0}; }
  [[nodiscard]] const_iterator begin() const { return {read_view(), 0}; }
  [[nodiscard]] iterator end() { return {view(), rows()}; }
  [[nodiscard]] const_iterator end() const { return {view(), rows()}; }

  // Each is a host read that always waits, and throws `std::out_of_range` and `cuda_error`.
  [[nodiscard]] device_span<T> row(size_type index) { return read_view().row(index); }
  [[nodiscard]] device_span<const T> row(size_type index) const { return read_view().row(index); }
  device_span<T> operator[](size_type index) { return row(index); }
  device_span<const T> operator[](size_type index) const { return row(index); }

  /// Exchanges the rows, the modes and the streams. Throws as a vector's does. Never waits.
  void swap(ragged_vector& other) { this->swap_block(other); }
  /// As the member.
  friend void swap(ragged_vector& a, ragged_vector& b) { a.swap(b); }

  /// A host read of both that always waits.
  template <class B, class = build>
  bool operator==(const ragged_vector<T, Offset, B>& other) const {
    return detail::has_same_elements(values(), other.values()) &&
           ((empty() && other.empty()) || detail::has_same_elements(offsets(), other.offsets()));
  }
  /// Waits and throws as `==` does.
  template <class B, class = build>
  bool operator!=(const ragged_vector<T, Offset, B>& other) const {
    return !(*this == other);
  }

 private:
  static constexpr size_type highest =
      std::min<size_type>((std::numeric_limits<Offset>::max)(), detail::max_elements<Offset> - 1);

  using fault = detail::fault;
  using async_rows = detail::async_rows<T, Offset>;
  using extents = typename base::extents;

  /// What `to_host` gives.
  friend std::vector<std::vector<T>> gpucontainers_copy_to_host(const ragged_vector& self) {
    return self;
  }

  /// Then the first column covers every place that a rebuild may write, and the last has an
  /// element.
  [[nodiscard]] bool is_sized_on_device() const noexcept { return this->sizes()[2] != 0; }
  [[nodiscard]] device_span<T> places() const noexcept { return this->template column_span<0>(); }

  /// A graph may go on rebuilding the rows, so their sizes stay on the device once they are there.
  [[nodiscard]] extents sizes_for(size_type count, size_type offset_count) const noexcept {
    if (!is_sized_on_device()) return {count, offset_count, 0};
    return {(std::max)(count, this->capacities()[0]), std::max<size_type>(offset_count, 1), 1};
  }

  [[nodiscard]] view_type writable_view() const noexcept {
    return {offsets(),
            places(),
            {is_sized_on_device() ? detail::column_at<2>(this->columns()) : nullptr,
             this->faults().is_allowed()}};
  }

  [[nodiscard]] view_type read_view() const {
    const view_type all = writable_view();
    gpucontainers_check_damage(all, this->label());
    return ragged_view<T, Offset>::from_offsets(all.offsets(), all.values());
  }

  [[nodiscard]] size_type value_count() const {
    if (!is_sized_on_device()) return places().size();
    return static_cast<size_type>(Offset{read_view().offsets()[rows()]});
  }

  static void clear_fault(const bound_stream& on, fault* kept) {
    detail::backend::set_words(kept, 0, 1, sizeof(fault), on.handle);
  }

  /// `write(stream, values, offsets)` gives the new rows.
  template <class Write, class... Its>
  void replace(size_type count, size_type offset_count, const Write& write_rows,
               const Its&... sources) {
    const bool has_faults = is_sized_on_device();
    const auto write_all = [&](const bound_stream& on, T* to, Offset* starts, fault* kept) {
      if (has_faults) clear_fault(on, kept);
      if (has_faults && offset_count == 0) detail::fill_values(on, starts, Offset(), 1);
      write_rows(on, to, starts);
    };
    this->rebuild(sizes_for(count, offset_count), write_all, sources...);
  }

  GPUCONTAINERS_DETAIL_PER_COMPILER
  void make_empty_rows(size_type row_count, size_type value_capacity) {
    check_countable(value_capacity, row_count);
    this->rebuild({value_capacity, row_count + 1, 1},
                  [&](const bound_stream& on, T* /*to*/, Offset* starts, fault* kept) {
                    detail::fill_values(on, starts, Offset(), row_count + 1);
                    clear_fault(on, kept);
                  });
  }

  void check_fits(size_type count) const {
    detail::check_fault(fault::beyond(count, capacity()), this->label());
  }

  template <class Lengths>
  auto lengths_of_rows(Lengths& lengths) const {
    static_assert(
        !detail::is_bounded<Lengths>,
        "gpucontainers: the number of rows is fixed, so the lengths cannot be a bounded vector");
    if (detail::length_of(lengths) == rows())
      return iterator_range(detail::first_of(lengths), rows());
    detail::throw_error<std::invalid_argument>("there are %zu rows but %zu lengths", rows(),
                                               detail::length_of(lengths));
  }

  /// `work(async_rows)` gives the new rows, in columns of the `wanted` sizes.
  template <class Work, class... Its>
  void rebuild_async(const extents& wanted, const Work& work, const Its&... sources) {
    if ((this->holds_start_of(sources) || ...)) {
      detail::throw_error<std::invalid_argument>(
          "rows cannot be rebuilt from themselves without a wait");
    }
    detail::named_call call("rebuilding ragged rows",
                            detail::reason_to_wait_on(this->own_stream().in_scope()));
    detail::fault_slot* const slot = this->faults_with_slot().slot();
    detail::expect_faults(slot);
    const auto write_rows = [&](const bound_stream& on, T* to, Offset* starts, fault* kept) {
      detail::check_reach_of(sources...);
      clear_fault(on, kept);
      work(async_rows{on, to, (std::min)(wanted[0], highest), starts, wanted[1] - 1, {kept, slot}});
    };
    if (wanted == this->sizes()) {
      return this->call([&](const bound_stream& on) { this->pass_columns(on, write_rows); },
                        sources...);
    }
    this->overwrite(wanted, write_rows, sources...);
    // A blocking call has waited, and may throw now that the sizes are set.
    if (!this->own_stream().in_scope().is_ordered) detail::hear_faults(this->own_stream());
  }

  /// `work(async_rows, iterators...)` gives the rows that there are new contents.
  template <class Work, class... Sources>
  void refill_async(const Work& work, const Sources&... sources) {
    const auto with_sources = [&](const async_rows& to) {
      detail::with_kernel_ranges(
          to.on, [&](const auto&... ready) { work(to, ready...); }, sources...);
    };
    rebuild_async({capacity(), rows() + 1, 1}, with_sources, sources.begin()...);
  }

  /// `assign(async_rows, count, keys, values)` does the same.
  template <class Keys, class Values, class Assign>
  void refill_by_keys(Keys& keys, Values& values, const Assign& assign) {
    const auto count = detail::count_of(keys, values);
    if (!detail::is_bounded<Keys> && !detail::is_bounded<Values>) check_fits(count.most);
    refill_async([&](const async_rows& to, const auto&... from) { assign(to, count, from...); },
                 iterator_range(detail::first_of(keys), count.most),
                 iterator_range(detail::first_of(values), count.most));
  }

  static void check_countable(size_type count, size_type row_count) {
    if (count <= highest && row_count <= highest) return;
    detail::throw_error<std::length_error>(
        "%zu values in %zu rows exceed the limit of %zu for %zu-bit offsets", count, row_count,
        highest, 8 * sizeof(Offset));
  }

  template <class U, class Range, class = build>
  static void write(const bound_stream& on, U* to, Range& range, size_type count) {
    if (count == 0) return;
    detail::write_on_device(on, to, detail::first_of(range), count,
                            detail::constructing_writer<U>{});
  }

  [[nodiscard]] bound_stream stream_to_check_on() const {
    return this->own_stream().bound().waiting_in_scope();
  }

  template <class Lengths, class = build>
  size_type sum_of(Lengths& lengths) const {
    return detail::check_lengths(stream_to_check_on(), detail::first_of(lengths),
                                 detail::length_of(lengths));
  }

  template <class Lengths, class WriteValues, class... Its>
  void build_from_lengths(Lengths& lengths, size_type count, const WriteValues& write_values,
                          const Its&... sources) {
    const size_type row_count = detail::length_of(lengths);
    check_countable(count, row_count);
    const auto write_both = [&](const bound_stream& on, T* to, Offset* starts) {
      if (count != 0) write_values(on, to);
      detail::write_offsets_of_lengths(on, starts, detail::first_of(lengths), row_count);
    };
    replace(count, row_count + 1, write_both, detail::first_of(lengths), sources...);
  }
};

/// Prints a row to a line. It is a host read that always waits.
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
