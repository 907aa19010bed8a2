// The iterator of every vector and span.
#pragma once

#include <gpucontainers/detail/core/thrust/iterators.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/memory/device_ptr.hpp>
#include <gpucontainers/memory/universal_ptr.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/core/iterators/arrow.hpp>
#include <gpucontainers/detail/runtime/pending_work.hpp>

#include <iterator>
#endif

GPUCONTAINERS_DETAIL_BEGIN

#ifdef __CUDACC_RTC__
template <class T>
using arrow = T*;
#endif

/// The pointer that suits a memory space.
template <class T, memory_space Space>
using space_pointer =
    std::conditional_t<Space == memory_space::device, device_ptr<T>,
                       std::conditional_t<Space == memory_space::managed, universal_ptr<T>, T*>>;

/// Pageable memory never has work queued on it, so its iterators stay the size of a pointer.
template <memory_space Space>
class queue_carrier {
 public:
  queue_carrier() = default;
  GPUCONTAINERS_HOST_DEVICE explicit queue_carrier(const queue& on) noexcept : queue_(on) {}
  GPUCONTAINERS_HOST_DEVICE friend queue gpucontainers_queue_of(
      const queue_carrier& self) noexcept {
    return self.queue_;
  }

 private:
  queue queue_{};
};

template <>
class queue_carrier<memory_space::pageable> {
 public:
  queue_carrier() = default;
  GPUCONTAINERS_HOST_DEVICE explicit queue_carrier(const queue& /*on*/) noexcept {}
  GPUCONTAINERS_HOST_DEVICE friend queue gpucontainers_queue_of(
      const queue_carrier& /*self*/) noexcept {
    return {};
  }
};

class pending_work;

/// A universal container's `begin()` cannot wait, since device calls take it. So an iterator that
/// is made while work is pending carries that fact to the CPU's first access.
template <memory_space Space>
struct pending_carrier {};

template <>
struct pending_carrier<memory_space::managed> {
  const pending_work* pending = nullptr;
};

/// An address together with the stream of the container that it points into. No member throws.
/// A device reference waits, and so does the access to a managed element that had work pending.
template <class T, memory_space Space>
class vector_iterator : public address_arithmetic<vector_iterator<T, Space>, T>,
                        public queue_carrier<Space>,
                        private pending_carrier<Space> {
  using arithmetic = address_arithmetic<vector_iterator, T>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  /// What `->` gives.
  using pointer = std::conditional_t<Space == memory_space::device && !backend::device_is_host &&
                                         (std::is_class_v<T> || std::is_union_v<T>),
                                     arrow<T>, T*>;
  using reference = std::conditional_t<Space == memory_space::device, device_reference<T>, T&>;
  using iterator_category =
      std::conditional_t<runs_on_device<Space>, device_category, std::random_access_iterator_tag>;
#ifdef __cpp_lib_ranges
  using iterator_concept =
      std::conditional_t<Space == memory_space::device, std::random_access_iterator_tag,
                         std::contiguous_iterator_tag>;
#endif

  vector_iterator() = default;

  GPUCONTAINERS_HOST_DEVICE vector_iterator(T* address, const queue& on) noexcept
      : arithmetic(address), queue_carrier<Space>(on) {}

  /// From a pointer, on the default stream.
  template <class Pointer, require<std::is_convertible_v<Pointer, space_pointer<T, Space>>> = 0,
            require<adds_qualifiers<typename std::pointer_traits<Pointer>::element_type, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE vector_iterator(const Pointer& address) noexcept
      : arithmetic(detail::raw_address(address)) {}

  /// From the iterator of one of Thrust's vectors, on the default stream.
  template <class Pointer, require<std::is_convertible_v<Pointer, vector_iterator>> = 0>
  GPUCONTAINERS_HOST_DEVICE vector_iterator(const thrust_iterator<Pointer>& other) noexcept
      : vector_iterator(other.base()) {}

  /// To the iterator of Thrust's device vector, which carries no stream.
  template <class U, require<runs_on_device<Space> && adds_qualifiers<T, U>> = 0>
  GPUCONTAINERS_HOST_DEVICE operator thrust_iterator<thrust::device_ptr<U>>() const noexcept {
    return thrust::device_ptr<U>(this->address_);
  }

  /// Adds const.
  template <class U, require<adds_qualifiers<U, T>> = 0>
  GPUCONTAINERS_HOST_DEVICE vector_iterator(const vector_iterator<U, Space>& other) noexcept
      : arithmetic(detail::raw_address(other)),
        queue_carrier<Space>(other),
        pending_carrier<Space>(other) {}

  /// The address, without the stream.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE space_pointer<T, Space> base() const noexcept {
    return space_pointer<T, Space>(this->address_);
  }

  /// On the host, a member of a device element is read and written as the whole element would be,
  /// and lasts to the end of the expression.
  GPUCONTAINERS_HOST_DEVICE pointer operator->() const noexcept {
    if constexpr (std::is_pointer_v<pointer>) {
      return ready_address();
    } else {
      return {this->address_, gpucontainers_queue_of(*this)};
    }
  }

  GPUCONTAINERS_HOST_DEVICE reference operator*() const noexcept { return (*this)[0]; }

  GPUCONTAINERS_HOST_DEVICE reference operator[](std::ptrdiff_t index) const noexcept {
    if constexpr (Space == memory_space::device) {
      return reference(this->address_ + index, gpucontainers_queue_of(*this));
    } else {
      return ready_address()[index];
    }
  }

  /// The same element as a kernel on the current device reaches it.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* kernel_address() const noexcept {
#ifndef __CUDA_ARCH__
    if constexpr (Space == memory_space::pinned) {
      return static_cast<T*>(backend::device_address(this->address_));
    }
#endif
    return this->address_;
  }

  /// At another address in the same block.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE vector_iterator moved_to(T* address) const noexcept {
    vector_iterator moved = *this;
    moved.address_ = address;
    return moved;
  }

#ifndef __CUDACC_RTC__
  /// The same position, for the CPU to use. In pinned memory this waits for the block's work, and
  /// in managed memory it leaves that to each access.
  [[nodiscard]] vector_iterator after([[maybe_unused]] const pending_work* work) const noexcept {
    vector_iterator ready = *this;
    if constexpr (Space == memory_space::pinned) {
      ready.address_ = detail::when_ready(work, this->address_);
    } else if constexpr (Space == memory_space::managed) {
      if (work != nullptr && work->holds_back(!std::is_const_v<T>)) ready.pending = work;
    }
    return ready;
  }
#endif

 private:
  template <class, memory_space>
  friend class vector_iterator;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* ready_address() const noexcept {
#ifndef __CUDA_ARCH__
    if constexpr (Space == memory_space::managed)
      return detail::when_ready(this->pending, this->address_);
#endif
    return this->address_;
  }
};

GPUCONTAINERS_DETAIL_END
