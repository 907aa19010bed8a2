// A random-access iterator and a length, as a range.
#pragma once

#include <gpucontainers/detail/core/iterators/traits.hpp>
#include <gpucontainers/detail/runtime/config.hpp>

#include <cstddef>
#include <iterator>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A random-access iterator and a length as a range, which is what the adaptors return. No member
/// throws or waits; a device reference does.
///
///     copy(iterator_range(thrust::counting_iterator<int>(0), v.size()), v);
template <class It>
class iterator_range {
 public:
  using iterator = It;
  using value_type = typename detail::iterator_traits<It>::value_type;

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE iterator_range(const It& first, std::size_t count)
      : first_(first), size_(count) {}

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE It begin() const { return first_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE It end() const { return at(size_); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size_ == 0; }
  GPUCONTAINERS_HOST_DEVICE decltype(auto) operator[](std::size_t index) const {
    return *at(index);
  }

 private:
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE It at(std::size_t index) const {
    return first_ + static_cast<detail::difference_of<It>>(index);
  }

  It first_;
  std::size_t size_;
};

GPUCONTAINERS_NAMESPACE_END
