// What a view's `[]` and `()` give for an element in device memory.
#pragma once

#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>

#ifdef __CUDACC__
// Never defined. Only the assembler knows what a kernel really reaches, and its error gives this
// name.
extern "C" __device__ void gpucontainers_error_a_named_element_is_a_copy_so_write_through_raw();
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// In a kernel, a write through a proxy that has a name could mean the copy or the element.
GPUCONTAINERS_HOST_DEVICE inline void refuse_named_write() noexcept {
#ifdef __CUDA_ARCH__
  gpucontainers_error_a_named_element_is_a_copy_so_write_through_raw();
#endif
}

/// A `device_reference` that in device code also holds the element's value, so that
/// `auto t = view[i]` keeps that as it would over plain memory. The compiler drops the load when
/// the proxy is only written through. Its members wait and throw as those of the base do.
template <class T>
class element_proxy : public device_reference<T> {
  using base = device_reference<T>;

 public:
  using typename base::value_type;

  GPUCONTAINERS_HOST_DEVICE element_proxy(const base& target) noexcept : base(target) {
#ifdef __CUDA_ARCH__
    if constexpr (holds_value) {
      ::new (static_cast<void*>(__builtin_addressof(held_.value))) value_type(*(&target).get());
      is_held_ = true;
    }
#endif
  }
  element_proxy(const element_proxy&) = default;

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE operator value_type() const {
#ifdef __CUDA_ARCH__
    if constexpr (holds_value) {
      if (is_held_) return held_.value;
    }
#endif
    return detail::value_of(element());
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment,bugprone-macro-parentheses)
#define GPUCONTAINERS_DETAIL_WRITE(op)                                          \
  template <class U = value_type,                                               \
            class = decltype(std::declval<const base&>() op std::declval<U>())> \
  GPUCONTAINERS_HOST_DEVICE const base& operator op(U&& operand) const&& {      \
    return element() op static_cast<U&&>(operand);                              \
  }                                                                             \
  template <class U = value_type,                                               \
            class = decltype(std::declval<const base&>() op std::declval<U>())> \
  GPUCONTAINERS_HOST_DEVICE const base& operator op(U&& operand) const& {       \
    return named() op static_cast<U&&>(operand);                                \
  }
  GPUCONTAINERS_DETAIL_WRITE(=)
  GPUCONTAINERS_DETAIL_WRITE(+=)
  GPUCONTAINERS_DETAIL_WRITE(-=)
  GPUCONTAINERS_DETAIL_WRITE(*=)
  GPUCONTAINERS_DETAIL_WRITE(/=)
  GPUCONTAINERS_DETAIL_WRITE(%=)
  GPUCONTAINERS_DETAIL_WRITE(<<=)
  GPUCONTAINERS_DETAIL_WRITE(>>=)
  GPUCONTAINERS_DETAIL_WRITE(&=)
  GPUCONTAINERS_DETAIL_WRITE(|=)
  GPUCONTAINERS_DETAIL_WRITE(^=)
#undef GPUCONTAINERS_DETAIL_WRITE

  GPUCONTAINERS_HOST_DEVICE const base& operator=(const element_proxy& other) const&& {
    return element() = other;
  }
  GPUCONTAINERS_HOST_DEVICE const base& operator=(const element_proxy& other) const& {
    return named() = other;
  }
  GPUCONTAINERS_HOST_DEVICE const base& operator++() const&& { return ++element(); }
  GPUCONTAINERS_HOST_DEVICE const base& operator--() const&& { return --element(); }
  GPUCONTAINERS_HOST_DEVICE value_type operator++(int) const&& { return element()++; }
  GPUCONTAINERS_HOST_DEVICE value_type operator--(int) const&& { return element()--; }
  GPUCONTAINERS_HOST_DEVICE const base& operator++() const& { return ++named(); }
  GPUCONTAINERS_HOST_DEVICE const base& operator--() const& { return --named(); }
  GPUCONTAINERS_HOST_DEVICE value_type operator++(int) const& { return named()++; }
  GPUCONTAINERS_HOST_DEVICE value_type operator--(int) const& { return named()--; }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment,bugprone-macro-parentheses)

  // A swap is a write. The friend is here to be a better match than `std::swap`.
  GPUCONTAINERS_HOST_DEVICE void swap(base other) const&& { element().swap(other); }
  GPUCONTAINERS_HOST_DEVICE void swap(base other) const& { named().swap(other); }
  GPUCONTAINERS_HOST_DEVICE friend void swap(element_proxy& a, element_proxy& b) { a.swap(b); }

  /// Whether a copy that nobody reads costs nothing, and nvcc is quick over it.
  static constexpr bool holds_value = std::is_trivially_copy_constructible_v<value_type> &&
                                      std::is_trivially_destructible_v<value_type> &&
                                      !std::is_volatile_v<T> && sizeof(T) <= 256;

 private:
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const base& element() const noexcept { return *this; }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const base& named() const noexcept {
    if constexpr (holds_value) refuse_named_write();
    return *this;
  }

  union storage {
    GPUCONTAINERS_HOST_DEVICE storage() noexcept : nothing() {}

    char nothing;
    std::conditional_t<holds_value, value_type, char> value;
  } held_;
  /// False for one that was made on the host and copied to a kernel.
  bool is_held_ = false;
};

/// What a swap writes to for one of its arguments, which was passed as `Passed`.
template <class Passed>
struct swapped_side {
  using type = Passed&;
  static constexpr bool is_named_copy = false;
};
template <class T>
struct swapped_side<element_proxy<T>> {
  using type = const device_reference<T>&;
  static constexpr bool is_named_copy = false;
};
template <class T>
struct swapped_side<const element_proxy<T>&> : swapped_side<element_proxy<T>> {
  static constexpr bool is_named_copy = element_proxy<T>::holds_value;
};
template <class T>
struct swapped_side<element_proxy<T>&> : swapped_side<const element_proxy<T>&> {};

/// Any other swap with a proxy that has a name. The rest take the overloads of `device_reference`.
template <class A, class B,
          require<swapped_side<A>::is_named_copy || swapped_side<B>::is_named_copy> = 0>
GPUCONTAINERS_HOST_DEVICE void swap(A&& a, B&& b) {
  refuse_named_write();
  swap(static_cast<typename swapped_side<A>::type>(a),
       static_cast<typename swapped_side<B>::type>(b));
}

/// What a view of that space gives for an element. The host back end has no kernels.
template <class T, memory_space Space>
using view_element =
    std::conditional_t<Space == memory_space::device && GPUCONTAINERS_CUDA_BACKEND != 0,
                       element_proxy<T>, typename vector_iterator<T, Space>::reference>;

GPUCONTAINERS_DETAIL_END
