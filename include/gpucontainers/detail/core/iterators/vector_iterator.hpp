// The iterator of every vector and span.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_systems.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/memory/device_ptr.hpp>
#include <gpucontainers/memory/universal_ptr.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/core/iterators/arrow.hpp>
#include <gpucontainers/detail/runtime.hpp>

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
class stream_carrier {
 public:
  stream_carrier() = default;
  GPUCONTAINERS_HOST_DEVICE explicit stream_carrier(const bound_stream& on) noexcept : bound_(on) {}
  GPUCONTAINERS_HOST_DEVICE friend bound_stream gpucontainers_stream_of(
      const stream_carrier& self) noexcept {
    return self.bound_;
  }

 private:
  bound_stream bound_{};
};

template <>
class stream_carrier<memory_space::pageable> {
 public:
  stream_carrier() = default;
  GPUCONTAINERS_HOST_DEVICE explicit stream_carrier(const bound_stream& /*on*/) noexcept {}
  GPUCONTAINERS_HOST_DEVICE friend bound_stream gpucontainers_stream_of(
      const stream_carrier& /*self*/) noexcept {
    return {};
  }
};

/// The block of a pinned or managed iterator whose access on the CPU must wait for queued work. An
/// iterator of a view has none.
template <bool IsSharedWithCpu>
struct block_watch {};

template <>
struct block_watch<true> {
  const block_record* block = nullptr;
  /// The block's uses up to this number had ended when the iterator was made.
  std::uint64_t ended_use = 0;
};

template <memory_space Space>
using block_watch_for =
    block_watch<Space == memory_space::pinned || Space == memory_space::managed>;

/// Nothing at all outside checked mode.
template <class It>
GPUCONTAINERS_HOST_DEVICE void check_stamp_of([[maybe_unused]] const It& at) {
  if constexpr (is_checked) gpucontainers_stream_of(at).check_stamp();
}

/// An address together with the stream of the container that it points into. No member throws,
/// but for an access through a stale iterator in checked mode. A device reference waits, and so
/// does the access to a managed element with work pending.
template <class T, memory_space Space>
class vector_iterator : public address_arithmetic<vector_iterator<T, Space>, T>,
                        public stream_carrier<Space>,
                        private block_watch_for<Space> {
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

  GPUCONTAINERS_HOST_DEVICE vector_iterator(T* address, const bound_stream& on) noexcept
      : arithmetic(address), stream_carrier<Space>(on) {}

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
        stream_carrier<Space>(other),
        block_watch_for<Space>(other) {}

  /// The address, without the stream.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE space_pointer<T, Space> base() const noexcept {
    return space_pointer<T, Space>(this->address_);
  }

  /// On the host, a member of a device element is read and written as the whole element would be,
  /// and lasts to the end of the expression.
  GPUCONTAINERS_HOST_DEVICE pointer operator->() const noexcept(!is_checked) {
    detail::check_stamp_of(*this);
    if constexpr (std::is_pointer_v<pointer>) {
      return ready_address();
    } else {
      return {this->address_, gpucontainers_stream_of(*this)};
    }
  }

  GPUCONTAINERS_HOST_DEVICE reference operator*() const noexcept(!is_checked) { return (*this)[0]; }

  GPUCONTAINERS_HOST_DEVICE reference operator[](std::ptrdiff_t index) const noexcept(!is_checked) {
    detail::check_stamp_of(*this);
    if constexpr (Space == memory_space::device) {
      return reference(this->address_ + index, gpucontainers_stream_of(*this));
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
  /// The same position, whose accesses wait for the work on `record`, whenever that was queued.
  [[nodiscard]] vector_iterator watching(const block_record* record) const noexcept {
    vector_iterator watcher = *this;
    watcher.block = record;
    if (record != nullptr) {
      const auto& ended = std::is_const_v<T> ? record->ended_write : record->ended_use;
      watcher.ended_use = static_cast<std::uint64_t>(ended.load(std::memory_order_acquire));
    }
    return watcher;
  }
#endif

 private:
  template <class, memory_space>
  friend class vector_iterator;

#ifndef __CUDACC_RTC__
  /// A read waits only for writes. The compiler takes the load out of a loop only if no branch
  /// leads to it, so the choice is between two numbers and not two pointers.
  static std::uint64_t newest_use_of(const block_record* record) noexcept {
    static constexpr use_number unused{};
    const auto offset = std::is_const_v<T> ? offsetof(block_record, newest_write)
                                           : offsetof(block_record, newest_use);
    const auto in_record = reinterpret_cast<std::uintptr_t>(record) + offset;
    const auto place = record != nullptr ? in_record : reinterpret_cast<std::uintptr_t>(&unused);
    return static_cast<std::uint64_t>(
        *reinterpret_cast<const use_number*>(place));  // NOLINT(performance-no-int-to-ptr)
  }
#endif

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* ready_address() const noexcept {
#ifndef __CUDA_ARCH__
    // Unlike an atomic flag, the number lets the compiler take this test out of a loop.
    if constexpr (is_shared_with_cpu(Space)) {
      if (newest_use_of(this->block) > this->ended_use) {
        return static_cast<T*>(this->block->when_ready(this->address_, !std::is_const_v<T>));
      }
    }
#endif
    return this->address_;
  }
};

GPUCONTAINERS_DETAIL_END
