// The life of a vector's elements in memory that the CPU can touch. `device_elements` has the same
// interface.
#pragma once

#include <gpucontainers/detail/core/copies/write_on_device.hpp>
#include <gpucontainers/detail/core/vector/allocator_hooks.hpp>
#include <gpucontainers/detail/core/vector/sources.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// Runs element operations as ordinary CPU code. A construction that throws leaves nothing behind.
template <class A, memory_space Space>
class host_elements {
  using T = typename A::value_type;
  using traits = std::allocator_traits<A>;

  /// A copy from the device into pinned or managed memory is the one thing done on the stream.
  template <class It>
  static constexpr bool is_queued =
      Space != memory_space::pageable&& iterator_space<It> ==
      memory_space::device&& is_byte_run_of<It, T>&& copies_as_bytes<A>;

 public:
  static constexpr bool can_shift = copies_as_bytes<A> && !needs_destroy<A>;

  host_elements(A& allocator, const bound_stream& on) noexcept : allocator_(allocator), on_(on) {}

  /// Whether the CPU writes the elements that are built from a `Source`.
  template <class Source>
  static constexpr bool builds_on_cpu(const Source* /*type*/) {
    return !std::is_same_v<Source, from_nothing>;
  }
  template <class It>
  static constexpr bool builds_on_cpu(const from_iterator<It>* /*type*/) {
    return !is_queued<It>;
  }

  template <class Work>
  void call(const char* /*name*/, Work&& work) const {
    if constexpr (Space == memory_space::managed) wait_for_managed_access();
    std::forward<Work>(work)();
  }

  /// Waits for queued work that may still use the elements that the CPU is about to change.
  template <class Source>
  void before_overwrite(const Source& /*source*/) const {
    if constexpr (Space != memory_space::pageable) on_.wait();
    if constexpr (Space == memory_space::managed) wait_for_managed_access();
  }

  template <class It, require<is_queued<It>> = 0>
  void before_overwrite(const from_iterator<It>& /*source*/) const noexcept {}

  void construct(T* /*to*/, std::size_t /*count*/, from_nothing /*source*/) const noexcept {}

  template <unsigned char Byte>
  void construct(T* to, std::size_t count, from_bytes<Byte> /*source*/) const noexcept {
    std::memset(static_cast<void*>(to), Byte, count * sizeof(T));
  }

  void construct(T* to, std::size_t count, from_default /*source*/) const {
    if constexpr (has_construct<A>) {
      construct_each(to, count, [&](T* at) { traits::construct(allocator_, at); });
    } else {
      std::uninitialized_value_construct_n(to, count);
    }
  }

  void construct(T* to, std::size_t count, from_copies<T> source) const {
    if constexpr (has_construct<A, const T&>) {
      construct_each(to, count, [&](T* at) { traits::construct(allocator_, at, source.value); });
    } else {
      std::uninitialized_fill_n(to, count, source.value);
    }
  }

  template <class Value>
  void construct(T* to, std::size_t /*count*/, from_value<Value> source) const {
    traits::construct(allocator_, to, static_cast<copied_or_moved<Value>>(source.value));
  }

  template <class... Args>
  void construct(T* to, std::size_t /*count*/, const from_arguments<Args...>& source) const {
    source.forward_to([&](auto&&... values) {
      traits::construct(allocator_, to, std::forward<decltype(values)>(values)...);
    });
  }

  template <class It>
  void construct(T* to, std::size_t count, const from_iterator<It>& source) const {
    if constexpr (is_queued<It>) {
      detail::run_call<call_kind::member>(
          on_, [&] { detail::copy_byte_run(on_, to, source.first, count); },
          operand(to, Space, on_));
    } else if constexpr (is_byte_run_of<It, T> && copies_as_bytes<A>) {
      detail::copy_to_pageable(to, source.first, count);
    } else {
      std::size_t built = 0;
      rollback undo([&] { destroy(to, built); });
      detail::read_on_host(source.first, count,
                           [&](auto from, std::size_t offset, std::size_t length) {
                             construct_each(to + offset, length, [&](T* at) {
                               traits::construct(allocator_, at, detail::argument_for<T>(*from));
                               ++from;
                             });
                             built += length;
                           });
      undo.dismiss();
    }
  }

  /// Copies instead where a move could throw, so that a failure leaves the source whole.
  void construct(T* to, std::size_t count, from_moved<T> source) const {
    if constexpr (copies_as_bytes<A>) {
      shift(to, source.first, count);
    } else {
      construct_each(to, count, [&](T* at) {
        traits::construct(allocator_, at, std::move_if_noexcept(source.first[at - to]));
      });
    }
  }

  void destroy([[maybe_unused]] T* first, [[maybe_unused]] std::size_t count) const noexcept {
    if constexpr (needs_destroy<A>) {
      for (std::size_t i = 0; i < count; ++i) traits::destroy(allocator_, first + i);
    }
  }

  void shift(T* to, T* from, std::size_t count, std::size_t /*replaced*/ = 0) const noexcept {
    if (count != 0) std::memmove(static_cast<void*>(to), from, count * sizeof(T));
  }

 private:
  template <class Construct>
  void construct_each(T* to, std::size_t count, const Construct& construct_at) const {
    std::size_t built = 0;
    rollback undo([&] { destroy(to, built); });
    for (; built < count; ++built) construct_at(to + built);
    undo.dismiss();
  }

  A& allocator_;
  const bound_stream& on_;
};

GPUCONTAINERS_DETAIL_END
