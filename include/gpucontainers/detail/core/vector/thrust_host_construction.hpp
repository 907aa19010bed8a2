// Building the elements of a `thrust::host_vector` from device ones that are not the same bytes.
// Thrust would assign to memory that holds no object yet.
#pragma once

#include <gpucontainers/detail/core/copies/read_on_host.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

#include <cstddef>
#include <memory>

GPUCONTAINERS_DETAIL_BEGIN

template <class Allocator, class It, class U>
U* construct_on_host(Allocator& allocator, const It& first, const It& last, U* to) {
  using traits = std::allocator_traits<Allocator>;
  const auto count = static_cast<std::size_t>(last - first);
  if constexpr (std::is_trivially_destructible_v<U> &&
                std::is_same_v<Allocator, std::allocator<U>>) {
    detail::read_on_host_in_any_order(
        first, count, to, [&](const auto* values, std::size_t offset, std::size_t length) {
          std::uninitialized_copy_n(values, length, to + offset);
        });
    return to + count;
  } else {
    std::size_t built = 0;
    rollback undo([&] {
      while (built != 0) traits::destroy(allocator, to + --built);
    });
    detail::read_on_host(first, count,
                         [&](const auto* values, std::size_t offset, std::size_t length) {
                           for (; built < offset + length; ++built) {
                             traits::construct(allocator, to + built, values[built - offset]);
                           }
                         });
    undo.dismiss();
    return to + built;
  }
}

/// Thrust's vectors find it by argument-dependent look-up.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Allocator, class T, memory_space Space, class U,
          require<!is_byte_run_of<vector_iterator<T, Space>, U> && std::is_class_v<U>> = 0>
GPUCONTAINERS_HOST_DEVICE U* copy_construct_range(
    thrust::execution_policy<pooled_system>& /*system*/, Allocator& allocator,
    vector_iterator<T, Space> first, vector_iterator<T, Space> last, U* to) {
  return detail::construct_on_host(allocator, first, last, to);
}

GPUCONTAINERS_DETAIL_END

#endif
