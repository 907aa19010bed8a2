// A contiguous range that does not own its elements and can be passed to a kernel.
#pragma once

#include <gpucontainers/detail/core/element_proxy.hpp>
#include <gpucontainers/detail/core/host_sort.hpp>
#include <gpucontainers/detail/core/index_checks.hpp>
#include <gpucontainers/detail/core/iterators/reverse_iterator.hpp>
#include <gpucontainers/detail/core/iterators/zipped_swap.hpp>
#include <gpucontainers/detail/core/view_policy.hpp>

#include <cuda/std/span>

#ifndef __CUDACC_RTC__
#include <vector>
#endif

#ifdef __cpp_lib_ranges
#include <ranges>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// The device can use all but pageable memory.
template <memory_space From, memory_space To>
inline constexpr bool is_viewable_as = From == To || (To == memory_space::device &&
                                                      From != memory_space::pageable);

template <memory_space To, class T, memory_space From>
GPUCONTAINERS_HOST_DEVICE vector_iterator<T, To> viewed_in(
    const vector_iterator<T, From>& first) noexcept {
  bound_stream on = gpucontainers_stream_of(first);
  if (From != To) on.hints.views_host_memory = true;
  return {From == To ? detail::raw_address(first) : first.kernel_address(), on};
}

#ifndef __CUDACC_RTC__
/// The contiguous host ranges that are most often mistaken for device ones.
template <class T>
void accept_pageable(const vector_iterator<T, memory_space::pageable>&);
template <class Range>
using own_pageable = decltype(detail::accept_pageable(std::declval<Range&>().begin()));
template <class T, class A>
void accept_standard(const std::vector<T, A>&);
template <class Range>
using standard_vector = decltype(detail::accept_standard(std::declval<Range&>()));
#endif

/// The slices of a view that has `size()` and `subspan(offset, count)`.
template <class View>
class sliceable : public policy_source<View> {
 public:
  /// The rest from `offset`. Throws `std::out_of_range`; in device code it traps. Never waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE View subspan(std::size_t offset) const {
    return whole().subspan(offset, rest_after(offset));
  }
  /// The first `count`. Throws `std::out_of_range`; in device code it traps. Never waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE View first(std::size_t count) const {
    return whole().subspan(0, count);
  }
  /// The last `count`. Throws `std::out_of_range`; in device code it traps. Never waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE View last(std::size_t count) const {
    return whole().subspan(rest_after(count), count);
  }

 private:
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const View& whole() const noexcept {
    return static_cast<const View&>(*this);
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t rest_after(std::size_t count) const noexcept {
    return count < whole().size() ? whole().size() - count : 0;
  }
};

}  // namespace detail

/// A trivially copyable view of elements in one memory space. It carries the stream of the
/// container that it came from, and stays valid as long as that container's iterators do.
/// No member waits, though a device reference does; only the slices throw, and in checked mode
/// the members that give an element.
///
///     __global__ void scale(device_span<float> values) { values[threadIdx.x] *= 2; }
template <class T, memory_space Space>
class basic_span : public detail::sliceable<basic_span<T, Space>> {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using iterator = detail::vector_iterator<T, Space>;
  using reverse_iterator = detail::reversed<iterator>;
  using pointer = detail::space_pointer<T, Space>;
  using reference = detail::view_element<T, Space>;

  /// Empty.
  basic_span() = default;

  /// Wraps a raw address, on the default stream.
  GPUCONTAINERS_HOST_DEVICE explicit basic_span(T* address, size_type count) noexcept
      : first_(address, detail::bound_stream{}), size_(count) {}

  /// Wraps a raw address whose work is on `stream`.
  GPUCONTAINERS_HOST_DEVICE explicit basic_span(stream_ref stream, T* address,
                                                size_type count) noexcept
      : first_(address, detail::bound_stream::ordered_on(stream)), size_(count) {}

  /// The same from a fancy pointer.
  template <class Pointer, detail::require<std::is_class_v<Pointer> &&
                                           std::is_convertible_v<Pointer, pointer>> = 0>
  GPUCONTAINERS_HOST_DEVICE explicit basic_span(stream_ref stream, const Pointer& address,
                                                size_type count) noexcept
      : basic_span(stream, detail::raw_address(pointer(address)), count) {}

  /// From an iterator, or from a fancy pointer of ours or Thrust's.
  template <class It,
            detail::require<std::is_class_v<It> && std::is_convertible_v<It, iterator>> = 0>
  GPUCONTAINERS_HOST_DEVICE basic_span(const It& first, size_type count) noexcept
      : first_(first), size_(count) {}

  /// Adds const, or views pinned or managed memory as a kernel does.
  template <
      class U, memory_space From,
      detail::require<detail::adds_qualifiers<U, T> && detail::is_viewable_as<From, Space>> = 0>
  GPUCONTAINERS_HOST_DEVICE basic_span(const basic_span<U, From>& other) noexcept
      : first_(detail::viewed_in<Space>(other.begin())), size_(other.size()) {}

#ifndef __CUDACC_RTC__
  /// A whole container. A temporary one does not convert, since the view would dangle.
  template <class Container,
            detail::require<std::is_convertible_v<detail::view_of<Container>, basic_span>> = 0>
  basic_span(Container& container) noexcept : basic_span(container.view()) {}

  template <class Container,
            detail::require<std::is_convertible_v<detail::view_of<Container>, basic_span>> = 0>
  basic_span(const Container&&) = delete;

  template <class Range, detail::require<Space == memory_space::device &&
                                         (detail::is_detected<detail::own_pageable, Range> ||
                                          detail::is_detected<detail::standard_vector, Range>)> = 0>
  basic_span(Range&& range,  // NOLINT(bugprone-forwarding-reference-overload)
             detail::a_kernel_cannot_reach_host_memory_so_copy_it_to_a_device_container = {}) =
      delete;
#endif

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept { return size_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size_bytes() const noexcept {
    return size_ * sizeof(T);
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE pointer data() const noexcept { return first_.base(); }

  /// The stream of the container, or the default stream.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return gpucontainers_stream_of(first_).stream();
  }

  /// The same elements as plain `T&`, for member access and atomics in a kernel.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE cuda::std::span<T> raw() const
      noexcept(!detail::is_checked) {
    detail::check_stamp_of(first_);
    return {detail::raw_address(first_), size_};
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept { return first_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const noexcept { return at_offset(size_); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE reverse_iterator rbegin() const noexcept {
    return reverse_iterator(end());
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE reverse_iterator rend() const noexcept {
    return reverse_iterator(begin());
  }

  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) const
      noexcept(!detail::is_checked) {
    detail::check_access(index, size_);
    detail::check_stamp_of(first_);
    return static_cast<reference>(*at_offset(index));
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE reference front() const noexcept(!detail::is_checked) {
    return (*this)[0];
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE reference back() const noexcept(!detail::is_checked) {
    return (*this)[size_ - 1];
  }

  /// `count` elements from `offset`. Throws `std::out_of_range`; in device code it traps.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE basic_span subspan(size_type offset,
                                                             size_type count) const {
    detail::check_slice_anywhere(offset, count, size_);
    return {at_offset(offset), count};
  }
  using detail::sliceable<basic_span>::subspan;

 private:
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator at_offset(size_type offset) const noexcept {
    return first_ + static_cast<difference_type>(offset);
  }

  iterator first_;
  size_type size_ = 0;
  GPUCONTAINERS_DETAIL_MARK(gpucontainers_stream_of(first_).mark(detail::raw_address(first_),
                                                                 size_))
};

/// A view of device memory.
template <class T>
using device_span = basic_span<T, memory_space::device>;

/// A view of pinned memory. It converts to a `device_span`, for kernels.
template <class T>
using pinned_span = basic_span<T, memory_space::pinned>;

/// A view of managed memory. It converts to a `device_span`.
template <class T>
using universal_span = basic_span<T, memory_space::managed>;

/// A view of pageable memory, which also names a part of a `std::vector` to the algorithms.
template <class T>
using host_span = basic_span<T, memory_space::pageable>;

GPUCONTAINERS_NAMESPACE_END

#ifdef __cpp_lib_ranges
template <class T, gpucontainers::memory_space Space>
inline constexpr bool std::ranges::enable_borrowed_range<gpucontainers::basic_span<T, Space>> =
    true;

template <class T, gpucontainers::memory_space Space>
inline constexpr bool std::ranges::enable_view<gpucontainers::basic_span<T, Space>> = true;
#endif
