// Finding out at the call that a caller's function cannot take the elements, so that one short
// error says so. Only a function with one plain `operator()` is judged: trying a template with
// other arguments than it will get could be an error in itself.
#pragma once

#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>

#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class Function>
using plain_call_operator = decltype(&Function::operator());

template <class Function, class... Args>
using call_with = decltype(std::declval<Function&>()(std::declval<Args>()...));

template <class Function, class Tuple>
using call_with_members_of = decltype(detail::call_with_members(
    std::declval<Function&>(), std::declval<Tuple&>(), tuple_members<Tuple>()));

template <class Function, class... Args>
inline constexpr bool is_callable_with =
    is_detected<call_with, Function, Args&...> || is_detected<call_with, Function, Args&&...>;

template <class Source>
using first_iterator = decltype(detail::first_of(std::declval<Source&>()));
template <class Source>
using unwrapped_element =
    decltype(detail::unwrap(std::declval<reference_of<first_iterator<Source>>&>()));

template <class Function, class... Sources>
constexpr bool may_take_elements() {
  if constexpr (is_detected<plain_call_operator, Function>) {
    return is_callable_with<Function, unwrapped_element<Sources>...> ||
           is_callable_with<Function, value_type_of<first_iterator<Sources>>...> ||
           is_callable_with<Function, reference_of<first_iterator<Sources>>...> ||
           ((is_detected<call_with_members_of, Function, unwrapped_element<Sources>> ||
             is_detected<call_with_members_of, Function,
                         value_type_of<first_iterator<Sources>>>)&&...);
  } else {
    return true;
  }
}

template <class Function, class... Ts>
constexpr bool may_take_two() {
  if constexpr (is_detected<plain_call_operator, Function>) {
    return (is_callable_with<Function, Ts, Ts> || ...);
  } else {
    return true;
  }
}

/// What a call asks of its function, which takes an element of each source.
template <class Function, class... Sources>
struct takes_elements : std::bool_constant<may_take_elements<Function, Sources...>()> {
  static constexpr void explain() {
    static_assert(
        takes_elements::value,
        "gpucontainers: the function cannot be called with these elements; give it a parameter "
        "of the element's type for each source, or for each member of a zip");
  }
};

/// The same of one that takes two of any one of the `Ts`.
template <class Function, class... Ts>
struct takes_two : std::bool_constant<may_take_two<Function, Ts...>()> {
  static constexpr void explain() {
    static_assert(
        takes_two::value,
        "gpucontainers: the operator or comparison cannot be called with these elements; give it "
        "two parameters of the element's type");
  }
};

template <class T>
using less_of = decltype(std::declval<const T&>() < std::declval<const T&>());
template <class T>
using sum_of = decltype(std::declval<const T&>() + std::declval<const T&>());

/// What a call with no function asks of the elements.
template <template <class...> class Expression, class T>
struct has_operator : std::bool_constant<is_detected<Expression, T>> {
  static constexpr void explain() {
    static_assert(has_operator::value,
                  "gpucontainers: these elements lack the operator< of a sort or the operator+ of "
                  "a scan, so pass a "
                  "comparison or an operator as the last argument");
  }
};

GPUCONTAINERS_DETAIL_END
