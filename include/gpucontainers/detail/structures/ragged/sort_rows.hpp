// Sorting each of a `ragged_vector`'s rows.
#pragma once

#include <gpucontainers/detail/core/key_order.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>
#include <gpucontainers/detail/structures/ragged/row_search.hpp>
#include <gpucontainers/detail/structures/sort_pairs.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/structures/ragged/segmented_sort.hpp>
#endif

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class T, class Offset>
struct value_in_row {
  /// As wide as the value needs, since CUB would read padding that nothing wrote.
  std::conditional_t<alignof(T) == 8, std::make_signed_t<std::size_t>, Offset> row;
  bytes_of<T> value;
};

template <class T, class Offset>
struct number_rows {
  const bytes_of<T>* values;
  const Offset* offsets;
  std::size_t rows;
  value_in_row<T, Offset>* numbered;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    const std::size_t row = i < static_cast<std::size_t>(offsets[0])
                                ? rows
                                : detail::count_below(offsets + 1, rows, i + 1);
    numbered[i] = {static_cast<decltype(numbered->row)>(row),
                   row != rows ? values[i] : bytes_of<T>{}};
  }
};

template <class T, class Offset>
struct drop_row_numbers {
  const value_in_row<T, Offset>* numbered;
  const Offset* offsets;
  std::size_t rows;
  bytes_of<T>* values;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    if (static_cast<std::size_t>(numbered[i].row) != rows)
      values[static_cast<std::size_t>(offsets[0]) + i] = numbered[i].value;
  }
};

template <class T, class Compare>
struct by_row_then {
  mutable Compare compare;
  /// The number of the places that belong to no row, and hold no values.
  std::size_t rows;

  template <class Numbered>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(const Numbered& a, const Numbered& b) const {
    if (a.row != b.row || static_cast<std::size_t>(a.row) == rows) return a.row < b.row;
    return compare(reinterpret_cast<const T&>(a.value), reinterpret_cast<const T&>(b.value));
  }
};

/// Queues one stable sort of all the values with their row numbers, which suits any rows.
template <class T, class Offset, class Compare, class = this_build>
void sort_numbered_rows(const bound_stream& on, T* values, std::size_t count, const Offset* offsets,
                        std::size_t rows, const Compare& compare) {
  auto* const bytes = reinterpret_cast<bytes_of<T>*>(values);
  const device_scratch<value_in_row<T, Offset>> numbered(on, count);
  detail::for_each_index(on, count, number_rows<T, Offset>{bytes, offsets, rows, numbered.get()});
  detail::sort_keys(on, numbered.get(), count, by_row_then<T, Compare>{compare, rows});
  detail::for_each_index(on, count,
                         drop_row_numbers<T, Offset>{numbered.get(), offsets, rows, bytes});
}

struct sort_rows_call {
  template <bool Fits>
  static void explain() {
    static_assert(Fits,
                  "gpucontainers: write sort_rows([stream,] rows [, compare]), with a "
                  "gc::ragged_vector or its view");
  }

  template <class Rows, class Compare>
  static takes_two<Compare, ragged_element<Rows>> demand(Rows&, const Compare&);

  template <class Rows, class T = ragged_element<Rows>,
            class Compare = cuda::std::less<std::remove_const_t<T>>, class Build = this_build>
  static void run(const named_stream& named, Rows& ragged, const Compare& compare = {}) {
    const ragged_view_of<Rows> view = ragged;
    check_writable<decltype(view.values().begin())>();
    check_kernels<Build>();
    if constexpr (Build::has_kernels) {
      const std::size_t count = view.values().size();
      if (count < 2 || view.empty()) return;
      const auto work = [&](const bound_stream& on, const auto* offsets) {
        sort(on, view.values().data().get(), count, offsets, view.rows(), compare);
      };
      detail::run_over_sources(named, view.values().begin(), count, work, view.offsets().begin());
    }
  }

 private:
  template <class T, class Offset, class Compare, class = this_build>
  static void sort(const bound_stream& on, T* values, std::size_t count, const Offset* offsets,
                   std::size_t rows, const Compare& compare) {
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8 &&
                  is_radix_sorted<T, Compare>) {
      if ((std::max)(count, rows) <= INT_MAX && !is_replayed(on) &&
          !detail::has_nan(on, values, count)) {
        return detail::sort_rows_of_numbers(on, values, static_cast<int>(count), offsets,
                                            static_cast<int>(rows), compare);
      }
    }
#endif
    if constexpr (is_radix_sorted<T, Compare>) {
      detail::sort_numbered_rows(on, values, count, offsets, rows, key_order<T, Compare>());
    } else {
      detail::sort_numbered_rows(on, values, count, offsets, rows, compare);
    }
  }
};

}  // namespace detail

/// `sort_rows([stream,] rows [, compare])` over a `ragged_vector` or its view. Values that are not
/// numbers keep their order where `compare` finds them equal. Under `less` or `greater`, NaNs go
/// where `thrust::sort` puts them on the device: beyond the infinity of their sign.
///
/// It is ordered like `copy`, but for numbers under `less` or `greater` it waits for the stream,
/// unless that is being captured. It needs nvcc or the host back end. Throws `cuda_error` and
/// `out_of_memory`; each row then still has its own values.
inline constexpr detail::with_optional_stream<detail::sort_rows_call> sort_rows{"gc::sort_rows"};

GPUCONTAINERS_NAMESPACE_END
