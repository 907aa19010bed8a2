// Converting views to and from `cuda::std::mdspan`. Nothing here waits.
#pragma once

#include <gpucontainers/detail/grid/grid_view.hpp>

#include <cstddef>
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN

/// An mdspan over the same cells, with plain `T&` access and no stream. Throws
/// `std::invalid_argument` if a pitch is not a whole number of elements.
template <class T, int Rank, memory_space Space, bool DenseRows>
auto to_mdspan(const grid_view<T, Rank, Space, DenseRows>& view) {
  constexpr auto rank = static_cast<std::size_t>(Rank);
  using extents = cuda::std::dextents<std::size_t, rank>;
  cuda::std::array<std::size_t, rank> sizes{};
  cuda::std::array<std::size_t, rank> strides{};
  for (int axis = 0; axis < Rank; ++axis) {
    const auto index = static_cast<std::size_t>(axis);
    sizes[index] = view.extent(axis);
    strides[index] = detail::stride_in_elements(view, axis);
  }
  return cuda::std::mdspan<T, extents, cuda::std::layout_stride>(
      detail::raw_address(view.data()),
      cuda::std::layout_stride::mapping<extents>(extents(sizes), strides));
}

/// The same for a row or any other span. Never throws.
template <class T, memory_space Space>
auto to_mdspan(const basic_span<T, Space>& span) {
  return cuda::std::mdspan<T, cuda::std::dextents<std::size_t, 1>>(span.raw().data(), span.size());
}

/// The same for a whole container.
template <class Container, class = detail::view_of<Container>>
auto to_mdspan(Container& container) {
  return gpucontainers::to_mdspan(container.view());
}

namespace detail {

template <memory_space Space, class Mdspan>
auto view_of_mdspan(const bound_stream& on, const Mdspan& cells) {
  using T = typename Mdspan::element_type;
  constexpr int rank = static_cast<int>(Mdspan::rank());
  static_assert(rank == 2 || rank == 3, "gpucontainers: a view has two or three axes");
  box shape{{1, 1, 1}, {0, 0, 0}};
  for (std::size_t axis = 0; axis < Mdspan::rank(); ++axis) {
    shape.extent[3 - rank + axis] = static_cast<std::size_t>(cells.extent(axis));
    shape.stride[3 - rank + axis] = static_cast<std::size_t>(cells.stride(axis)) * sizeof(T);
  }
  if (shape.extent[2] > 1 && shape.stride[2] != sizeof(T)) {
    throw_error<std::invalid_argument>("a view's last axis needs a stride of 1, not %zu",
                                       shape.stride[2] / sizeof(T));
  }
  shape.stride[2] = sizeof(T);
  return grid_view<T, rank, Space, true>({cells.data_handle(), on},
                                         detail::checked_layout<T>(shape));
}

}  // namespace detail

/// A `matrix_view` or `volume_view` over an mdspan's cells, which are in `Space`, on the default
/// stream. Throws `std::invalid_argument` unless the layout is row-major, padded or not.
template <memory_space Space = memory_space::device, class T, class Extents, class Layout>
auto from_mdspan(const cuda::std::mdspan<T, Extents, Layout>& cells) {
  return detail::view_of_mdspan<Space>({}, cells);
}

/// The same, for cells whose work is on `stream`.
template <memory_space Space = memory_space::device, class T, class Extents, class Layout>
auto from_mdspan(stream_ref stream, const cuda::std::mdspan<T, Extents, Layout>& cells) {
  return detail::view_of_mdspan<Space>(detail::bound_stream::ordered_on(stream), cells);
}

GPUCONTAINERS_NAMESPACE_END
