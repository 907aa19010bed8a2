// A structure of arrays: one column for each type, with one size.
#pragma once

#include <gpucontainers/detail/algorithms/below.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/structures/columns/column_block.hpp>
#include <gpucontainers/detail/structures/columns/row_reordering.hpp>
#include <gpucontainers/detail/structures/columns/soa_view.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/stream.hpp>

#include <cstddef>
#include <cuda/std/functional>
#include <ostream>
#include <tuple>
#include <utility>
#include <vector>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Rows of trivially copyable `Ts...`, with each column contiguous and on a 256-byte boundary. Its
/// iterators zip the columns. Whatever changes the capacity invalidates them, and views and spans.
/// A growth that fails leaves every column as it was. `detail::column_block` has the other members.
///
///     soa_vector<int, float> s;
///     s.push_back(7, 0.5f);
///     s.sort_by<0>();
///     fill(s.column<1>(), 0.f);
template <class A, class... Ts>
class basic_soa_vector : public detail::column_block<A, Ts...> {
  using base = detail::column_block<A, Ts...>;
  using bound_stream = detail::bound_stream;
  using typename base::extents;
  static_assert(sizeof...(Ts) != 0, "gpucontainers: a soa_vector needs at least one column");

  template <class... Ranges>
  using if_columns = detail::require_per_compiler<sizeof...(Ranges) == sizeof...(Ts) &&
                                                  (detail::is_range<Ranges> && ...)>;

 public:
  using size_type = std::size_t;
  using view_type = soa_view<Ts...>;
  using const_view_type = soa_view<const Ts...>;
  using iterator = typename view_type::iterator;
  using const_iterator = typename const_view_type::iterator;
  using value_type = typename view_type::value_type;
  using reference = typename view_type::iterator::reference;
  using const_reference = typename const_view_type::iterator::reference;
  /// The element type of a column.
  template <std::size_t Index>
  using column_type = std::tuple_element_t<Index, std::tuple<Ts...>>;

  using base::base;

  /// Empty and blocking. Makes no CUDA call, and throws only what the allocator's constructor does.
  basic_soa_vector() = default;
  /// `count` value-initialised rows. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  explicit basic_soa_vector(size_type count, const A& allocator = A()) : base(allocator) {
    resize(count);
  }
  /// `count` unwritten rows. Waits. Growth errors.
  basic_soa_vector(size_type count, no_init_t tag, const A& allocator = A()) : base(allocator) {
    resize(count, tag);
  }
  /// `count` value-initialised rows. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_soa_vector(stream_ref stream, size_type count, const A& allocator = A())
      : base(stream, allocator) {
    resize(count);
  }
  /// `count` unwritten rows. Ordered. Growth errors.
  basic_soa_vector(stream_ref stream, size_type count, no_init_t tag, const A& allocator = A())
      : base(stream, allocator) {
    resize(count, tag);
  }
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(basic_soa_vector, std::size_t, A);

  /// Blocking, with a host or device range for each column. Waits. Throws as `assign_columns` does.
  template <class... Ranges, if_columns<Ranges...> = nullptr>
  [[nodiscard]] static basic_soa_vector from_columns(Ranges&&... ranges) {
    basic_soa_vector result;
    result.assign_columns(ranges...);
    return result;
  }
  /// The same on a stream. Ordered.
  template <class... Ranges, if_columns<Ranges...> = nullptr>
  [[nodiscard]] static basic_soa_vector from_columns(stream_ref stream, Ranges&&... ranges) {
    basic_soa_vector result(stream);
    result.assign_columns(ranges...);
    return result;
  }
  /// Replaces the rows, from ranges that may be its own columns. Ordered. Throws
  /// `std::invalid_argument` for sizes that differ, and growth errors, after which it is unchanged
  /// or empty.
  template <class... Ranges, if_columns<Ranges...> = nullptr>
  void assign_columns(Ranges&&... ranges) {
    const size_type count = detail::common_length(ranges...);
    const auto write = [&](const bound_stream& on, Ts*... to) {
      (detail::write_on_device(on, to, detail::first_of(ranges), count,
                               detail::constructing_writer<Ts>{}),
       ...);
    };
    if ((this->may_be_read_by(detail::first_of(ranges)) || ...)) {
      return this->rebuild(each(count), write, detail::first_of(ranges)...);
    }
    this->overwrite(each(count), write, detail::first_of(ranges)...);
  }

  // None of these waits, and only `at` throws, as in checked mode `[]` does. Reading or writing an
  // element through its reference does both.

  [[nodiscard]] size_type size() const noexcept { return this->sizes()[0]; }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] size_type capacity() const noexcept { return this->capacities()[0]; }
  /// A view that can be passed to a kernel.
  [[nodiscard]] view_type view() noexcept { return {this->columns(), size(), this->own_stream()}; }
  [[nodiscard]] const_view_type view() const noexcept {
    return {this->columns(), size(), this->own_stream()};
  }
  template <std::size_t Index>
  [[nodiscard]] device_span<column_type<Index>> column() noexcept {
    return this->template column_span<Index>();
  }
  template <std::size_t Index>
  [[nodiscard]] device_span<const column_type<Index>> column() const noexcept {
    return this->template column_span<Index>();
  }
  [[nodiscard]] iterator begin() noexcept { return view().begin(); }
  [[nodiscard]] const_iterator begin() const noexcept { return view().begin(); }
  [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
  [[nodiscard]] iterator end() noexcept { return view().end(); }
  [[nodiscard]] const_iterator end() const noexcept { return view().end(); }
  [[nodiscard]] const_iterator cend() const noexcept { return end(); }
  reference operator[](size_type index) noexcept(!detail::is_checked) {
    return detail::check_access(index, size()), begin()[static_cast<std::ptrdiff_t>(index)];
  }
  const_reference operator[](size_type index) const noexcept(!detail::is_checked) {
    return detail::check_access(index, size()), begin()[static_cast<std::ptrdiff_t>(index)];
  }
  /// As `[]`, and throws `std::out_of_range`.
  [[nodiscard]] reference at(size_type index) {
    return detail::check_index(index, size()), (*this)[index];
  }
  /// Throws `std::out_of_range`.
  [[nodiscard]] const_reference at(size_type index) const {
    return detail::check_index(index, size()), (*this)[index];
  }

  /// Grows the capacity to exactly `count`. Ordered. Growth errors.
  void reserve(size_type count) { this->reserve_columns(each(count)); }
  /// Value-initialises new rows. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count) { resize(count, Ts()...); }
  /// Gives new rows these values. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, const detail::listed<Ts>&... values) {
    resize_with(count, [&](const bound_stream& on, Ts*... to) {
      (detail::fill_values<Ts>(on, to + size(), values, count - size()), ...);
    });
  }
  /// Leaves new rows unwritten. Ordered. Growth errors.
  void resize(size_type count, no_init_t /*tag*/) {
    resize_with(count, [](const bound_stream& /*on*/, Ts*... /*to*/) {});
  }
  /// Ordered. Growth errors.
  void push_back(const detail::listed<Ts>&... values) {
    resize_with(size() + 1, [&](const bound_stream& on, Ts*... to) {
      (put<Ts>(on, to + size(), values), ...);
    });
  }
  /// Throws `std::out_of_range` if there is no row. Never waits.
  void pop_back() {
    detail::check_index(0, size());
    this->refuse_resize();
    this->set_sizes(each(size() - 1));
  }

  // A range of rows is another `soa_vector`, a view or a zip, or any range of tuples. It may be a
  // part of this one. The members that take a position throw `std::out_of_range` for one outside
  // the rows. In the middle they take a second block meanwhile, and after a failure of CUDA leave
  // no rows.

  /// Ordered. Growth errors.
  template <class Range, detail::if_ranges<Range> = nullptr>
  void append_range(Range&& rows) {
    insert_range(cend(), rows);
  }
  /// Ordered. Growth errors.
  template <class Range, detail::if_ranges<Range> = nullptr>
  iterator insert_range(const_iterator position, Range&& rows) {
    const size_type count = detail::length_of(rows);
    const auto first = detail::first_of(rows);
    return splice(
        index_of(position), 0, count,
        [&](const bound_stream& on, Ts*... to) {
          detail::write_rows(on, first, count, std::index_sequence_for<Ts...>(), to...);
        },
        first);
  }
  /// Ordered. Growth errors.
  template <class It, detail::if_iterators<It> = 0,
            detail::require_per_compiler<detail::is_random_access<It>> = nullptr>
  iterator insert(const_iterator position, It first, It last) {
    return insert_range(position, iterator_range(first, detail::measure(first, last)));
  }
  /// One row. Ordered. Growth errors.
  iterator insert(const_iterator position, const detail::listed<Ts>&... values) {
    return splice(index_of(position), 0, 1,
                  [&](const bound_stream& on, Ts*... to) { (put<Ts>(on, to, values), ...); });
  }
  /// Ordered. Throws `cuda_error`, and `out_of_memory` with the rows unchanged.
  iterator erase(const_iterator position) { return erase(position, position + 1); }
  /// The same.
  iterator erase(const_iterator first, const_iterator last) {
    const size_type index = index_of(first);
    const auto count = static_cast<size_type>(last - first);
    detail::check_slice(index, count, size());
    return splice(index, count, 0, [](const bound_stream& /*on*/, Ts*... /*to*/) {});
  }

  /// A stable sort of the rows by one column, on the device. It needs nvcc or the host back end.
  /// Ordered. Throws `cuda_error`, and `out_of_memory` with the rows unchanged.
  template <std::size_t Key, class Compare = cuda::std::less<column_type<Key>>,
            class Build = detail::this_build>
  void sort_by([[maybe_unused]] const Compare& compare = {}) {
    detail::check_kernels<Build>();
    if constexpr (Build::has_kernels) {
      if (size() > 1) sort_with<Key>(compare, std::make_index_sequence<sizeof...(Ts) - 1>());
    }
  }

  /// Erases the rows that match, keeps the others' order, and returns how many went. `matches`
  /// runs on the device, and takes a row's elements one by one or as a tuple. It needs nvcc or the
  /// host back end. Waits for the stream. Throws as `sort_by` does.
  template <class Predicate, class Build = detail::this_build>
  size_type erase_if([[maybe_unused]] const Predicate& matches) {
    detail::check_kernels<Build>();
    const size_type before = size();
    if constexpr (Build::has_kernels) {
      if (before == 0) return 0;
      this->call([&](const bound_stream& on) {
        this->set_sizes(each(detail::keep_rows(on, begin(), end(), matches)));
      });
    }
    return before - size();
  }

  /// Exchanges the rows, the modes and the streams. Throws as a vector's does. Never waits.
  void swap(basic_soa_vector& other) { this->swap_block(other); }
  /// As the member.
  friend void swap(basic_soa_vector& a, basic_soa_vector& b) { a.swap(b); }

  /// Waits for both streams. Throws `cuda_error`.
  template <class OtherA, class = detail::this_build>
  bool operator==(const basic_soa_vector<OtherA, Ts...>& other) const {
    return this->has_same_columns(other);
  }
  /// Waits and throws as `==` does.
  template <class OtherA, class = detail::this_build>
  bool operator!=(const basic_soa_vector<OtherA, Ts...>& other) const {
    return !(*this == other);
  }

 private:
  static extents each(size_type count) noexcept {
    extents all{};
    all.fill(count);
    return all;
  }

  template <class T>
  static void put(const bound_stream& on, T* to, const T& value) {
    detail::upload_value(on, to, std::addressof(value), sizeof(T));
  }

  template <class Write, class... Its>
  void resize_with(size_type count, const Write& write, const Its&... sources) {
    this->check_resizable(each(count));
    count > size() ? this->extend(each(count), write, sources...) : this->set_sizes(each(count));
  }

  [[nodiscard]] size_type index_of(const const_iterator& position) const {
    const auto index = static_cast<size_type>(position - begin());
    detail::check_slice(index, 0, size());
    return index;
  }

  /// Replaces `removed` rows at `index` with `added` ones, which `write(stream, places...)` gives.
  template <class Write, class... Its>
  iterator splice(size_type index, size_type removed, size_type added, const Write& write,
                  const Its&... sources) {
    const size_type tail = size() - index - removed;
    const auto write_new = [&](const bound_stream& on, Ts*... to) {
      if (added != 0) write(on, (to + index)...);
    };
    if (tail == 0 || removed == added) {
      resize_with(index + added + tail, write_new, sources...);
    } else {
      this->check_resizable(each(index + added + tail));
      const auto write_all = [&](const bound_stream& on, Ts*... to) {
        this->copy_part(on, 0, index, to...);
        write_new(on, to...);
        this->copy_part(on, index + removed, tail, (to + index + added)...);
      };
      this->rebuild(each(index + added + tail), write_all, sources...);
    }
    return detail::advanced(begin(), index);
  }

  template <std::size_t Key, class Compare, std::size_t... Other, class = detail::this_build>
  void sort_with(const Compare& compare, std::index_sequence<Other...> /*indices*/) {
    this->call([&](const bound_stream& on) {
      const auto keys = column<Key>();
      detail::sort_columns(
          on, keys.data().get(), size(), detail::order_for<column_type<Key>>(compare),
          detail::column_at<(Other < Key ? Other : Other + 1)>(this->columns())...);
      detail::check_claim(on, keys.data().get(), detail::device_count<>{size()}, compare, keys);
    });
  }
};

/// A `basic_soa_vector` in pooled device memory.
template <class... Ts>
using soa_vector = basic_soa_vector<device_allocator<std::byte>, Ts...>;

/// As the member `erase_if`.
template <class A, class... Ts, class Predicate, class = detail::this_build>
std::size_t erase_if(basic_soa_vector<A, Ts...>& vector, const Predicate& matches) {
  return vector.erase_if(matches);
}

namespace detail {

template <class... Ts, std::size_t... Index>
void print_rows(std::ostream& out, const soa_view<Ts...>& rows,
                std::index_sequence<Index...> /*indices*/) {
  const std::tuple columns{detail::make_foreign_vector<std::vector<std::remove_const_t<Ts>>>(
      rows.template column<Index>().begin(), rows.size())...};
  const std::streamsize width = out.width(0);
  out << '[';
  for (std::size_t row = 0; row < rows.size(); ++row) {
    out << (row == 0 ? "(" : ", (");
    ((out << (Index == 0 ? "" : ", "),
      detail::print_cell<Ts>(out, std::get<Index>(columns)[row], width)),
     ...);
    out << ')';
  }
  out << ']';
}

}  // namespace detail

/// Prints each row in parentheses. Waits for the stream. Throws `cuda_error`.
template <class... Ts, detail::require<(detail::is_detected<detail::print_call, Ts> && ...)> = 0>
std::ostream& operator<<(std::ostream& out, const soa_view<Ts...>& rows) {
  detail::print_rows(out, rows, std::index_sequence_for<Ts...>());
  return out;
}

/// Prints its view.
template <class A, class... Ts,
          detail::require<(detail::is_detected<detail::print_call, Ts> && ...)> = 0>
std::ostream& operator<<(std::ostream& out, const basic_soa_vector<A, Ts...>& rows) {
  return out << rows.view();
}

GPUCONTAINERS_NAMESPACE_END
