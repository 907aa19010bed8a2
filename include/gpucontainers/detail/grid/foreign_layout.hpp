// Checking layouts that come from other libraries, or go to them.
#pragma once

#include <gpucontainers/detail/grid/pitched_iterator.hpp>

#include <cstddef>
#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

/// A foreign layout must keep cells aligned and apart, and its bytes countable.
template <class T>
box checked_layout(const box& shape) {
  if (shape.extent[0] == 0 || shape.extent[1] == 0 || shape.extent[2] == 0) return shape;
  std::size_t needed = detail::checked_bytes<T>(shape.extent[2]);
  for (int axis = 1; axis >= 0; --axis) {
    const std::size_t pitch = shape.stride[axis];
    if (shape.extent[axis] == 1) continue;
    if (pitch < needed || pitch % alignof(T) != 0) {
      throw_error<std::invalid_argument>(
          "a pitch of %zu bytes must be at least %zu and a multiple of %zu", pitch, needed,
          alignof(T));
    }
    needed = checked_product(shape.extent[axis], pitch) - pitch + needed;
  }
  return shape;
}

/// `count` elements as a grid with no padding.
template <class T>
box dense_layout(std::size_t count, std::size_t planes, std::size_t rows, std::size_t cols) {
  const std::size_t cells = checked_product(checked_product(planes, rows), cols);
  if (cells != count) {
    throw_error<std::invalid_argument>("%zu elements cannot be viewed as a grid of %zu cells",
                                       count, cells);
  }
  return {{planes, rows, cols}, {rows * cols * sizeof(T), cols * sizeof(T), sizeof(T)}};
}

template <class T>
box dense_layout(std::size_t count, std::size_t rows, std::size_t cols) {
  return detail::dense_layout<T>(count, 1, rows, cols);
}

/// Positive even along an axis that is never stepped, as an mdspan requires.
template <class View>
std::size_t stride_in_elements(const View& view, int axis) {
  constexpr std::size_t size = sizeof(typename View::value_type);
  if (view.extent(axis) > 1 && view.stride(axis) % size != 0) {
    detail::throw_error<std::invalid_argument>(
        "a pitch of %zu bytes is not a whole number of %zu-byte elements", view.stride(axis), size);
  }
  return view.stride(axis) < size ? 1 : view.stride(axis) / size;
}

GPUCONTAINERS_DETAIL_END
