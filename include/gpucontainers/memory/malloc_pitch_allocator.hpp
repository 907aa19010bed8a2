// Padded rows straight from the CUDA runtime, without a pool.
#pragma once

#include <gpucontainers/memory/device_malloc.hpp>
#include <gpucontainers/memory/pitched_ptr.hpp>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN

/// `cudaMallocPitch` itself. Its pitch need not be a whole number of elements.
///
///     pitched_matrix<float, malloc_pitch_allocator<float>> m(rows, cols);
template <class T>
class malloc_pitch_allocator : public device_malloc_allocator<T> {
  static_assert(alignof(T) <= detail::backend::allocation_alignment,
                "gpucontainers: cudaMallocPitch aligns to 256 bytes; use pitched_allocator<T>");

 public:
  template <class U>
  struct rebind {
    using other = malloc_pitch_allocator<U>;
  };

  /// Never throws or waits.
  malloc_pitch_allocator() = default;
  /// Never throws or waits.
  template <class U>
  constexpr malloc_pitch_allocator(const malloc_pitch_allocator<U>& /*other*/) noexcept {}

  /// Waits and throws as `allocate` does.
  [[nodiscard]] pitched_ptr<T> allocate_pitched(std::size_t rows, std::size_t cols) {
    const std::size_t width = detail::checked_bytes<T>(cols);
    const std::size_t bytes = detail::checked_product(rows, width);
    std::size_t pitch = width;
    if (bytes == 0) return pitched_ptr<T>(nullptr, pitch);
    void* const block = detail::allocate_pitched_unpooled(rows, width, pitch);
    return pitched_ptr<T>(static_cast<T*>(block), pitch);
  }
};

namespace detail {

template <class T>
inline constexpr bool waits_in_deallocate<malloc_pitch_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
