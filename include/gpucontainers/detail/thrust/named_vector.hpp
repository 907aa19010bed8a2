// What each public vector adds to `basic_vector`. They are distinct templates, so that programs
// can overload on them, and neither deduction guides nor the return type of `=` are inherited.
#pragma once

#include <gpucontainers/detail/core/compare_by.hpp>
#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/kernels/vector_operators.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>

GPUCONTAINERS_DETAIL_BEGIN
/// A template argument of a deleted constructor: every compiler's error spells out its name.
struct pass_a_size_or_a_size_and_a_value_or_two_iterators_or_a_vector {};

/// Shortens the error for arguments that fit no constructor. A misplaced stream has an error of its
/// own, and the type of a literal zero does not show that it fits a pointer.
template <class Vector, class... Args>
struct if_no_form_fits {};
template <class Vector, class First, class... Rest>
struct if_no_form_fits<Vector, First, Rest...>
    : std::enable_if<!std::disjunction_v<
                         std::bool_constant<std::is_base_of_v<Vector, remove_cvref_t<First>> &&
                                            sizeof...(Rest) == 0>,
                         std::bool_constant<(is_stream<Rest> || ...)>,
                         std::bool_constant<!std::is_arithmetic_v<typename Vector::value_type> &&
                                            (std::is_integral_v<Rest> || ...)>,
                         std::is_constructible<Vector, First, Rest...>>,
                     pass_a_size_or_a_size_and_a_value_or_two_iterators_or_a_vector> {};

GPUCONTAINERS_DETAIL_END

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types.

// Both assignments keep the destination's stream, are ordered and have growth errors.
#define GPUCONTAINERS_DETAIL_VECTOR_MEMBERS(name, plain_space)                          \
  using detail::basic_vector<T, A, plain_space>::basic_vector;                          \
  name() = default;                                                                     \
  template <class... Args, class Error = typename detail::if_no_form_fits<              \
                               detail::basic_vector<T, A, plain_space>, Args...>::type> \
  explicit name(Args&&...) = delete;                                                    \
                                                                                        \
  name& operator=(std::initializer_list<T> values) {                                    \
    this->assign(values);                                                               \
    return *this;                                                                       \
  }                                                                                     \
                                                                                        \
  template <class V, detail::if_converts_from<V, name, T> = nullptr>                    \
  name& operator=(const V& other) {                                                     \
    this->assign_range(other);                                                          \
    return *this;                                                                       \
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
