// Transposing a matrix.
#pragma once

#include <gpucontainers/detail/grid/grid_view.hpp>
#include <gpucontainers/detail/grid/range_calls.hpp>

#include <cstddef>
#include <optional>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class View>
struct swap_across_diagonal {
  View square;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t cell) const {
    const std::size_t row = cell / square.cols();
    const std::size_t col = cell % square.cols();
    using cuda::std::swap;
    if (row < col) swap(square.raw(row, col), square.raw(col, row));
  }
};

template <class View>
void transpose_in_place(const bound_stream& on, const View& square) {
  using T = typename View::value_type;
  if constexpr (is_written_on_host<typename View::iterator>) {
    detail::wait_for_operands(on, square.begin());
    using std::swap;
    for (std::size_t row = 0; row < square.rows(); ++row) {
      for (std::size_t col = 0; col < row; ++col) swap(square.raw(row, col), square.raw(col, row));
    }
  } else if constexpr (is_bytewise<T>) {
    detail::run_call(on, [&] {
      const device_scratch<T> spare(on, square.size());
      const matrix_view<T> turned(on.stream(), spare.get(), square.rows(), square.cols(),
                                  square.cols() * sizeof(T));
      detail::copy_range(on, square.size(), square.transposed().begin(), turned.begin());
      detail::copy_range(on, square.size(), turned.begin(), square.begin());
    });
  } else {
    detail::run_call(
        on,
        [&] {
          detail::check_reach_of(square.begin());
          detail::for_each_index(on, square.size(), swap_across_diagonal<View>{square});
        },
        square.begin());
  }
}

template <class From, class To>
void transpose_on(const std::optional<bound_stream>& named, const From& from, const To& to) {
  check_writable<typename To::iterator>();
  const auto turned = from.transposed();
  const std::size_t count = detail::matching_length(turned, to);
  if (count == 0) return;
  const bound_stream on = named.value_or(detail::stream_for(to.begin(), from.begin()));
  const bool is_in_place =
      from.rows() == to.rows() && detail::is_same_range(from.begin(), to.begin(), count);
  if (!is_in_place) return detail::copy_on(on, turned, to);
  detail::copy_on(on, from, to);  // Nothing to do, unless the two are of different types.
  detail::transpose_in_place(on, to);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD

struct transpose_function {
  template <class... Matrices>
  using if_matrices = require_per_compiler<((rank_of<iterator_of<Matrices>> == 2) && ...)>;

  template <class From, class To, if_matrices<From, To> = nullptr>
  void operator()(From&& from, To&& to) const {
    detail::transpose_on({}, detail::as_view(from), detail::as_view(to));
  }
  template <class From, class To, if_matrices<From, To> = nullptr>
  void operator()(stream_ref stream, From&& from, To&& to) const {
    detail::transpose_on(bound_stream::ordered_on(stream), detail::as_view(from),
                         detail::as_view(to));
  }
};

}  // namespace detail

/// `transpose([stream,] from, to)` over matrices and their views; a square one may be both. It is
/// ordered, waits and throws as `copy` does.
inline constexpr detail::transpose_function transpose{};

GPUCONTAINERS_NAMESPACE_END
