// What each public vector adds to `basic_vector`. They are distinct templates, so that programs
// can overload on them, and neither deduction guides nor the return type of `=` are inherited.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/kernels/vector_operators.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types.

// Both assignments keep the destination's stream, are ordered and have growth errors.
#define GPUCONTAINERS_DETAIL_VECTOR_MEMBERS(name, plain_space)       \
  using detail::basic_vector<T, A, plain_space>::basic_vector;       \
                                                                     \
  name& operator=(std::initializer_list<T> values) {                 \
    this->assign(values);                                            \
    return *this;                                                    \
  }                                                                  \
                                                                     \
  template <class V, detail::if_converts_from<V, name, T> = nullptr> \
  name& operator=(const V& other) {                                  \
    this->assign_range(other);                                       \
    return *this;                                                    \
  }

#define GPUCONTAINERS_DETAIL_VECTOR_GUIDES(name)                              \
  template <class T>                                                          \
  name(std::initializer_list<T>) -> name<T>;                                  \
  template <class T>                                                          \
  name(stream_ref, std::initializer_list<T>) -> name<T>;                      \
  template <class T>                                                          \
  name(std::size_t, T) -> name<T>;                                            \
  template <class T>                                                          \
  name(stream_ref, std::size_t, T) -> name<T>;                                \
  template <class It>                                                         \
  name(It, It) -> name<detail::value_type_of<It>>;                            \
  template <class It>                                                         \
  name(stream_ref, It, It) -> name<detail::value_type_of<It>>;                \
  template <class T, memory_space Space>                                      \
  name(const basic_span<T, Space>&) -> name<std::remove_cv_t<T>>;             \
  template <class T, memory_space Space>                                      \
  name(stream_ref, const basic_span<T, Space>&) -> name<std::remove_cv_t<T>>; \
  template <class V, detail::require<detail::is_any_vector<V>> = 0>           \
  name(const V&) -> name<typename V::value_type>;                             \
  template <class V, detail::require<detail::is_any_vector<V>> = 0>           \
  name(stream_ref, const V&) -> name<typename V::value_type>;

// NOLINTEND(bugprone-macro-parentheses)
