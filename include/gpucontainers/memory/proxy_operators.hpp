// Operators on proxies for elements of class type. Built-in operators reach the element through
// the proxy's conversion, but members and templates, such as those of pair or complex, do not.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

template <class T>
class device_reference;

namespace detail {

template <class T>
class element_proxy;

/// The element that a proxy stands for; any other value as it is.
template <class T>
GPUCONTAINERS_HOST_DEVICE const T& value_of(const T& value) noexcept {
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used at once
}

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class T>
GPUCONTAINERS_HOST_DEVICE std::remove_cv_t<T> value_of(const device_reference<T>& element) {
  return element.operator std::remove_cv_t<T>();
}

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class T>
GPUCONTAINERS_HOST_DEVICE std::remove_cv_t<T> value_of(const element_proxy<T>& element) {
  return element.operator std::remove_cv_t<T>();
}

template <class T>
inline constexpr bool is_class_proxy = false;
template <class T>
inline constexpr bool is_class_proxy<element_proxy<T>> = std::is_class_v<T>;
template <class T>
inline constexpr bool is_class_proxy<device_reference<T>> = std::is_class_v<T>;

}  // namespace detail

// Each reads the elements, so on the host it waits and throws `cuda_error`.
#define GPUCONTAINERS_DETAIL_BINARY(op)                                                  \
  GPUCONTAINERS_DETAIL_ANY_CALLEE                                                        \
  template <class A, class B,                                                            \
            detail::require<detail::is_class_proxy<A> || detail::is_class_proxy<B>> = 0> \
  GPUCONTAINERS_HOST_DEVICE auto operator op(const A& a, const B& b)                     \
      ->std::decay_t<decltype(detail::value_of(a) op detail::value_of(b))> {             \
    return detail::value_of(a) op detail::value_of(b);                                   \
  }
GPUCONTAINERS_DETAIL_BINARY(==)
GPUCONTAINERS_DETAIL_BINARY(!=)
GPUCONTAINERS_DETAIL_BINARY(<)
GPUCONTAINERS_DETAIL_BINARY(>)
GPUCONTAINERS_DETAIL_BINARY(<=)
GPUCONTAINERS_DETAIL_BINARY(>=)
GPUCONTAINERS_DETAIL_BINARY(+)
GPUCONTAINERS_DETAIL_BINARY(-)
GPUCONTAINERS_DETAIL_BINARY(*)
GPUCONTAINERS_DETAIL_BINARY(/)
#undef GPUCONTAINERS_DETAIL_BINARY

/// Reads the element, so on the host it waits and throws `cuda_error`.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Proxy, detail::require<detail::is_class_proxy<Proxy>> = 0>
GPUCONTAINERS_HOST_DEVICE auto operator-(const Proxy& element)
    -> std::decay_t<decltype(-detail::value_of(element))> {
  return -detail::value_of(element);
}

GPUCONTAINERS_NAMESPACE_END
