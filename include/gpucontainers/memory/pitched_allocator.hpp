// The default allocator of matrices and volumes.
#pragma once

#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/memory/pitched_ptr.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>

GPUCONTAINERS_NAMESPACE_BEGIN

/// The type of `dense`. Not a number, which a matrix would take for the value of its cells.
struct dense_t {
  explicit dense_t() = default;
};
/// Asks a `pitched_allocator` for no padding.
inline constexpr dense_t dense{};

/// One memory sector, which is also what textures ask of a pitch. More only wastes bandwidth.
inline constexpr std::size_t default_row_alignment = 32;

namespace detail {

/// What textures ask of a base address.
inline constexpr std::size_t texture_alignment = 512;

/// The smallest multiple of both `alignment` and `sizeof(T)` that holds a row.
template <class T>
std::size_t pitch_for(std::size_t cols, std::size_t alignment) {
  return detail::round_up(detail::checked_bytes<T>(cols), std::lcm(alignment, sizeof(T)));
}

/// The count with which a pitched block is freed.
template <class T>
std::size_t elements_in(std::size_t rows, std::size_t pitch) {
  return checked_product(rows, pitch) / sizeof(T);
}

}  // namespace detail

/// Pooled rows whose base and pitch suit textures and 2-D copies. The pitch is a whole number of
/// elements, so it serves as a BLAS leading dimension. The plain and the stream forms of
/// `allocate` and `deallocate` wait and throw as those of `device_allocator` do.
///
///     pitched_matrix<float> m(rows, cols, pitched_allocator<float>(128));
template <class T>
class pitched_allocator : public detail::pool_allocator<T, detail::texture_alignment> {
 public:
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class U>
  struct rebind {
    using other = pitched_allocator<U>;
  };

  /// Never throws or waits.
  pitched_allocator() = default;

  /// Rows follow each other without padding. Never throws or waits.
  pitched_allocator(dense_t /*tag*/) noexcept : row_alignment_(1) {}

  /// Rows start on multiples of `row_alignment` bytes; textures need 32. Throws
  /// `std::invalid_argument` unless it is a power of two up to 512. Never waits.
  explicit pitched_allocator(std::size_t row_alignment) : row_alignment_(row_alignment) {
    detail::check_request(0, row_alignment);
    if (row_alignment <= detail::texture_alignment) return;
    detail::throw_error<std::invalid_argument>("a row alignment of %zu exceeds the limit of %zu",
                                               row_alignment, detail::texture_alignment);
  }

  /// Never throws or waits.
  template <class U>
  pitched_allocator(const pitched_allocator<U>& other) noexcept
      : row_alignment_(other.row_alignment()) {}

  /// Never throws or waits.
  [[nodiscard]] std::size_t row_alignment() const noexcept { return row_alignment_; }

  /// Waits and throws as `allocate` does. Free it as `rows * pitch / sizeof(T)` elements.
  [[nodiscard]] pitched_ptr<T> allocate_pitched(std::size_t rows, std::size_t cols) {
    return allocate_rows(rows, cols);
  }

  /// Waits and throws as `allocate(stream, n)` does.
  [[nodiscard]] pitched_ptr<T> allocate_pitched(stream_ref stream, std::size_t rows,
                                                std::size_t cols) {
    return allocate_rows(rows, cols, stream);
  }

 private:
  template <class... Stream>
  pitched_ptr<T> allocate_rows(std::size_t rows, std::size_t cols, Stream... stream) {
    const std::size_t pitch = detail::pitch_for<T>(cols, row_alignment_);
    return pitched_ptr<T>(this->allocate(stream..., detail::elements_in<T>(rows, pitch)).get(),
                          pitch);
  }

  std::size_t row_alignment_ = default_row_alignment;
};

GPUCONTAINERS_NAMESPACE_END
