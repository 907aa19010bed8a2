// Comparing matrices, volumes and their views.
#pragma once

#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/grid/basic_grid.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class A, class B>
using if_same_rank = require_per_compiler<grid_rank<A>::value == grid_rank<B>::value>;

}  // namespace detail

/// Whether the shapes and the cells are equal; padding does not count. Waits for both streams.
/// Throws `cuda_error`.
template <class A, class B, detail::if_same_rank<A, B> = nullptr>
bool operator==(const A& a, const B& b) {
  return detail::have_same_extents(a.begin(), b.begin()) &&
         detail::first_mismatch<detail::are_equal>(a.begin(), b.begin(), a.size()) == a.size();
}

/// Waits and throws as `==` does.
template <class A, class B, detail::if_same_rank<A, B> = nullptr>
bool operator!=(const A& a, const B& b) {
  return !(a == b);
}

GPUCONTAINERS_NAMESPACE_END
