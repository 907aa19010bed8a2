// Columns with a fixed capacity, whose one size lives on the device.
#pragma once

#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/algorithms/sorts.hpp>
#include <gpucontainers/detail/structures/results/bounded_soa_view.hpp>
#include <gpucontainers/detail/structures/results/bounded_storage.hpp>
#include <gpucontainers/soa_vector.hpp>

#include <cstddef>
#include <cuda/std/functional>
#include <ostream>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Rows of trivially copyable `Ts...`, laid out as in a `soa_vector`, that kernels count and append
/// to. It is a source and a destination of every `_into` call. `detail::bounded_storage` has the
/// other members, and says how an overflow is reported.
///
///     bounded_soa_vector<float4, int> live(stream, capacity);
///     copy_if_into(zip(positions, ids), live, is_alive);
///     live.sort_by<1>();
template <class A, class... Ts>
class basic_bounded_soa_vector
    : public detail::bounded_storage<basic_soa_vector<A, Ts...>, bounded_soa_view<Ts...>,
                                     bounded_soa_view<const Ts...>> {
  using base = detail::bounded_storage<basic_soa_vector<A, Ts...>, bounded_soa_view<Ts...>,
                                       bounded_soa_view<const Ts...>>;
  using every_column = std::index_sequence_for<Ts...>;

 public:
  /// The element type of a column.
  template <std::size_t Index>
  using column_type = typename basic_soa_vector<A, Ts...>::template column_type<Index>;

  using base::base;

  /// Blocking, with no capacity. Makes no CUDA call, and throws only what `A()` does.
  basic_bounded_soa_vector() = default;

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(basic_bounded_soa_vector, std::size_t, A);

  /// A view of the same size, which cannot append. Never waits. Throws as `view` does.
  template <std::size_t Index>
  [[nodiscard]] bounded_span<column_type<Index>> column() {
    return this->view().template column<Index>();
  }
  /// The same, to read.
  template <std::size_t Index>
  [[nodiscard]] bounded_span<const column_type<Index>> column() const {
    return this->view().template column<Index>();
  }

  /// As `assign_range`, with a host or device range for each column, which may be its own. Ordered.
  /// Throws `std::invalid_argument` for sizes that differ.
  template <class... Ranges,
            detail::require_per_compiler<sizeof...(Ranges) == sizeof...(Ts) &&
                                         (detail::is_range<Ranges> && ...)> = nullptr>
  void assign_columns(Ranges&&... ranges) {
    const std::size_t count = detail::common_length(ranges...);
    this->assign_with(count, [&](const soa_view<Ts...>& places) {
      if (!(may_read_columns(detail::first_of(ranges), places, every_column()) || ...))
        return copy_columns(places, every_column(), detail::first_of(ranges)...);
      const detail::bound_stream on = detail::stream_for(places.begin());
      copy_columns(
          places, every_column(),
          detail::staged_source<detail::iterator_of<Ranges>>(on, detail::first_of(ranges), count)
              .begin()...);
    });
  }

  /// Keeps the first `count` rows and value-initialises new ones, after growing the capacity to
  /// `count` if that is more. Waits for the stream. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(std::size_t count) { resize(count, Ts()...); }
  /// The same with these values.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(std::size_t count, const detail::listed<Ts>&... values) {
    this->resize_with(count, [&](const soa_view<Ts...>& places) {
      fill_columns(places, every_column(), values...);
    });
  }

  /// Appends by a kernel, so with no room it is an overflow like any other. Ordered. Throws
  /// `cuda_error`, and as `view` does.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void push_back(const detail::listed<Ts>&... values) {
    this->append(static_cast<const Ts&>(values)...);
  }

  /// A stable sort of the rows by one column, whose time follows the capacity. It needs nvcc or the
  /// host back end. Ordered. Throws `cuda_error`, as `view` does, and `out_of_memory` with the rows
  /// unchanged.
  template <std::size_t Key, class Compare = cuda::std::less<column_type<Key>>,
            class Build = detail::this_build>
  void sort_by([[maybe_unused]] const Compare& compare = {}) {
    detail::check_kernels<Build>();
    if constexpr (Build::has_kernels)
      sort_with<Key>(compare, std::make_index_sequence<sizeof...(Ts) - 1>());
  }

 private:
  template <class It, std::size_t... Index>
  static bool may_read_columns(const It& source, const soa_view<Ts...>& rows,
                               std::index_sequence<Index...> /*indices*/) {
    const auto may_read = [&](const auto* first) {
      return detail::may_read(source, first, first + rows.size());
    };
    return (may_read(rows.template column<Index>().data().get()) || ...);
  }

  template <std::size_t... Index, class... Its, class = detail::this_build>
  static void copy_columns(const soa_view<Ts...>& to, std::index_sequence<Index...> /*indices*/,
                           const Its&... from) {
    (gpucontainers::copy(iterator_range(from, to.size()), to.template column<Index>()), ...);
  }

  template <std::size_t... Index, class = detail::this_build>
  static void fill_columns(const soa_view<Ts...>& to, std::index_sequence<Index...> /*indices*/,
                           const Ts&... values) {
    (gpucontainers::fill(to.template column<Index>(), values), ...);
  }

  template <std::size_t Key, class Compare, std::size_t... Other, class = detail::this_build>
  void sort_with(const Compare& compare, std::index_sequence<Other...> /*indices*/) {
    const detail::named_call call("sort_by");
    const auto rows = this->view();
    detail::sort_bounded_columns(
        rows.template column<Key>(), compare,
        rows.template column<(Other < Key ? Other : Other + 1)>().raw().data()...);
  }
};

/// A `basic_bounded_soa_vector` in pooled device memory.
template <class... Ts>
using bounded_soa_vector = basic_bounded_soa_vector<device_allocator<std::byte>, Ts...>;

/// As the member `swap`.
template <class A, class... Ts, class = detail::this_build>
void swap(basic_bounded_soa_vector<A, Ts...>& a, basic_bounded_soa_vector<A, Ts...>& b) {
  a.swap(b);
}

/// Prints each row in parentheses, after a host read.
template <class... Ts, detail::require<(detail::is_detected<detail::print_call, Ts> && ...)> = 0>
std::ostream& operator<<(std::ostream& out, const bounded_soa_view<Ts...>& rows) {
  return out << rows.storage().first(detail::length_of(rows));
}

/// The same.
template <class A, class... Ts,
          detail::require<(detail::is_detected<detail::print_call, Ts> && ...)> = 0>
std::ostream& operator<<(std::ostream& out, const basic_bounded_soa_vector<A, Ts...>& rows) {
  const std::size_t count = rows.size();
  return out << (count != 0 ? rows.view().storage().first(count) : soa_view<const Ts...>());
}

GPUCONTAINERS_NAMESPACE_END
