// The proxy that stands for an element in device memory. Include device_ptr.hpp to get both.
#pragma once

#include <gpucontainers/detail/memory/element_traits.hpp>
#include <gpucontainers/detail/memory/pointer_traits.hpp>
#include <gpucontainers/detail/runtime/streams/bound_stream.hpp>
#include <gpucontainers/memory/proxy_operators.hpp>

#include <cuda/std/utility>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/memory/element_access.hpp>

#include <ostream>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN

template <class T>
class device_ptr;

/// Stands for a `T` in device memory. In device code it is a plain reference.
///
/// On the host each access is a copy on the stream of the container that it came from. A read
/// waits for that stream. A write is queued if the container is stream-ordered and `T` is
/// trivially copyable, and otherwise waits. Both throw `cuda_error`.
///
///     device_reference<int> first = v[0];
///     first += 1;
template <class T>
class device_reference {
 public:
  using value_type = std::remove_cv_t<T>;
  using pointer = device_ptr<T>;
  /// Tells Thrust to hand functors a real `T&`.
  struct wrapped_reference_hint {};

  /// The element at `address`, on the default stream. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE explicit device_reference(const pointer& address) noexcept
      : address_(address.get()) {}

  /// For the library's iterators and views. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE device_reference(T* address, const detail::bound_stream& on) noexcept
      : address_(address), bound_(on) {}

  /// Refers to the same element. Never throws or waits.
  device_reference(const device_reference&) = default;

  /// Adds const. Never throws or waits.
  template <class U, detail::require<std::is_convertible_v<U*, T*>> = 0>
  GPUCONTAINERS_HOST_DEVICE device_reference(const device_reference<U>& other) noexcept
      : address_(other.address_), bound_(other.bound_) {}

  /// From Thrust's proxy, on the default stream. Never throws or waits.
  template <class U, detail::require<std::is_convertible_v<U*, T*>> = 0>
  GPUCONTAINERS_HOST_DEVICE device_reference(const thrust::device_reference<U>& other) noexcept
      : address_((&other).get()) {}

  /// To Thrust's proxy. Explicit, or assigning to one of those would be ambiguous. Never throws or
  /// waits.
  template <class U, detail::require<std::is_convertible_v<T*, U*>> = 0>
  GPUCONTAINERS_HOST_DEVICE explicit operator thrust::device_reference<U>() const noexcept {
    return thrust::device_reference<U>(thrust::device_ptr<U>(address_));
  }

  /// The element's address. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE pointer operator&() const noexcept { return pointer(address_); }

  /// Reads the element.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE operator value_type() const {
#ifdef __CUDA_ARCH__
    return detail::readable(*address_);
#else
    return detail::load_element<value_type>(bound_, address_);
#endif
  }

  // Assignment is const because it changes the element, not the proxy; C++20 ranges require that.
  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  /// Writes the element.
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator=(const value_type& value) const {
    return store(value);
  }

  /// Writes an element that can only be moved.
  template <class U,
            detail::require<std::is_same_v<U, value_type> && !std::is_copy_assignable_v<U>> = 0>
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator=(U&& value) const {
    return store(value);
  }

  /// Writes the value of another element, ordering the two streams both ways.
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator=(const device_reference& other) const {
    return copy_from(other);
  }

  /// Writes the value of a const element, ordering the two streams both ways.
  template <class U, detail::require<std::is_same_v<U, const T>> = 0>
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator=(
      const device_reference<U>& other) const {
    return copy_from(other);
  }

  /// Writes the value of a view's element, which in a kernel is the one that it had when it was
  /// taken.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class U, detail::require<detail::adds_qualifiers<T, U>> = 0>
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator=(
      const detail::element_proxy<U>& other) const {
#ifdef __CUDA_ARCH__
    if constexpr (detail::element_proxy<U>::holds_value) return *this = detail::value_of(other);
#endif
    return copy_from(other);
  }

  /// Writes the value of an element of one of Thrust's vectors.
  template <class U, detail::require<detail::adds_qualifiers<T, U>> = 0>
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator=(
      const thrust::device_reference<U>& other) const {
    return copy_from(other);
  }

  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  // Each compound assignment reads, then writes, with the element's own conversions.
#define GPUCONTAINERS_DETAIL_COMPOUND(op)                                                 \
  GPUCONTAINERS_DETAIL_ANY_CALLEE                                                         \
  template <class U = value_type>                                                         \
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator op(const U& operand) const { \
    value_type value = *this;                                                             \
    value op detail::value_of(operand);                                                   \
    return *this = value;                                                                 \
  }
  GPUCONTAINERS_DETAIL_COMPOUND(+=)
  GPUCONTAINERS_DETAIL_COMPOUND(-=)
  GPUCONTAINERS_DETAIL_COMPOUND(*=)
  GPUCONTAINERS_DETAIL_COMPOUND(/=)
  GPUCONTAINERS_DETAIL_COMPOUND(%=)
  GPUCONTAINERS_DETAIL_COMPOUND(<<=)
  GPUCONTAINERS_DETAIL_COMPOUND(>>=)
  GPUCONTAINERS_DETAIL_COMPOUND(&=)
  GPUCONTAINERS_DETAIL_COMPOUND(|=)
  GPUCONTAINERS_DETAIL_COMPOUND(^=)
#undef GPUCONTAINERS_DETAIL_COMPOUND

  // Each step reads, then writes. The postfix forms return the old value.
#define GPUCONTAINERS_DETAIL_STEP(op)                                     \
  GPUCONTAINERS_DETAIL_ANY_CALLEE                                         \
  GPUCONTAINERS_HOST_DEVICE const device_reference& operator op() const { \
    value_type value = *this;                                             \
    op value;                                                             \
    return *this = value;                                                 \
  }                                                                       \
  GPUCONTAINERS_DETAIL_ANY_CALLEE                                         \
  GPUCONTAINERS_HOST_DEVICE value_type operator op(int) const {           \
    value_type value = *this;                                             \
    value_type old = value op;                                            \
    *this = value;                                                        \
    return old;                                                           \
  }
  GPUCONTAINERS_DETAIL_STEP(++)
  GPUCONTAINERS_DETAIL_STEP(--)
#undef GPUCONTAINERS_DETAIL_STEP

  /// Exchanges the two elements on the device, as a write to each.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE void swap(device_reference other) const {
#ifndef __CUDACC_RTC__
    struct on_host {  // A local class for the reason given at `store`.
      static void swap(device_reference a, device_reference b) {
        detail::swap_elements(a.bound_, a.address_, b.bound_, b.address_);
      }
    };
#endif
#ifdef __CUDA_ARCH__
    using cuda::std::swap;
    swap(*address_, *other.address_);
#else
    on_host::swap(*this, other);
#endif
  }

  /// Exchanges the two elements on the device, as a write to each.
  GPUCONTAINERS_HOST_DEVICE friend void swap(device_reference a, device_reference b) { a.swap(b); }

  /// Exchanges the element with a local value: a read and a write.
  GPUCONTAINERS_HOST_DEVICE friend void swap(device_reference element, value_type& local) {
    element.swap_with_local(local);
  }

  /// Exchanges the element with a local value: a read and a write.
  GPUCONTAINERS_HOST_DEVICE friend void swap(value_type& local, device_reference element) {
    element.swap_with_local(local);
  }

#ifndef __CUDACC_RTC__
  /// Reads the element and prints it.
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const device_reference& element) {
    return out << detail::value_of(element);  // NOLINT(bugprone-unintended-char-ostream-output)
  }
#endif

 private:
  template <class>
  friend class device_reference;

  GPUCONTAINERS_HOST_DEVICE friend detail::bound_stream gpucontainers_stream_of(
      const device_reference& self) noexcept {
    return self.bound_;
  }

  // The deduced return type makes this fail at its call, ahead of any obscurer error.
  GPUCONTAINERS_HOST_DEVICE static constexpr auto check_mutable() {
    static_assert(!std::is_const_v<T>,
                  "gpucontainers: cannot write to a const element; take a view of a container that "
                  "is not const");
  }

  // The host paths are members of local classes so that nvcc's device pass instantiates them too.
  // It would otherwise leave out the kernels that they launch.

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class From>
  GPUCONTAINERS_HOST_DEVICE const device_reference& store(From& value) const {
    check_mutable();
#ifndef __CUDACC_RTC__
    struct on_host {
      static void store(const device_reference& to, From& from) {
        detail::store_element(to.bound_, to.address_, from);
      }
    };
#endif
#ifdef __CUDA_ARCH__
    *address_ = static_cast<From&&>(value);
#else
    on_host::store(*this, value);
#endif
    return *this;
  }

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE const device_reference& copy_from(
      const device_reference<const T>& other) const {
    check_mutable();
#ifndef __CUDACC_RTC__
    struct on_host {
      static void copy(const device_reference& to, const device_reference<const T>& from) {
        detail::copy_element(to.bound_, to.address_, from.bound_, from.address_);
      }
    };
#endif
#ifdef __CUDA_ARCH__
    *address_ = *other.address_;
#else
    on_host::copy(*this, other);
#endif
    return *this;
  }

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE void swap_with_local(value_type& local) const {
    value_type value = *this;
    *this = local;
    local = static_cast<value_type&&>(value);
  }

  T* address_;
  detail::bound_stream bound_;
};

GPUCONTAINERS_NAMESPACE_END
