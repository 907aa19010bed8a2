// How kernels read an iterator and call a caller's function object.
#pragma once

#include <gpucontainers/detail/core/iterators/inspection.hpp>
#include <gpucontainers/detail/core/iterators/unwrap.hpp>

#include <cstddef>
#include <cuda/std/tuple>
#include <iterator>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class It>
std::size_t length_between(const It& first, const It& last) {
  const auto distance = last - first;
  return distance > 0 ? static_cast<std::size_t>(distance) : 0;
}

/// Calls `use` with the element itself where it is in memory, so that its address means something,
/// and else with its value. A zip gives a tuple of references, or `AsValue` one of copies: Thrust's
/// algorithms differ in that.
template <bool AsValue = false, class It, class Use>
GPUCONTAINERS_DETAIL_KERNEL_CODE auto with_element(const It& first, std::size_t index, Use&& use) {
  const It at = first + static_cast<difference_of<It>>(index);
  auto&& reference = *at;
  auto&& element = detail::unwrap(reference);
  if constexpr (!AsValue || std::is_same_v<remove_cvref_t<decltype(element)>, value_type_of<It>>) {
    return use(element);
  } else {
    value_type_of<It> value(detail::argument_for<value_type_of<It>>(element));
    return use(value);
  }
}

template <class It>
GPUCONTAINERS_DETAIL_KERNEL_CODE value_type_of<It> value_at(const It& first, std::size_t index) {
  return detail::with_element(first, index, [](auto& element) {
    return value_type_of<It>(detail::argument_for<value_type_of<It>>(element));
  });
}

template <class T>
struct is_equal_to {
  T value;

  template <class U>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(const U& element) const {
    return element == value;
  }
};

template <class Predicate>
struct negated {
  mutable Predicate predicate;

  template <class... Args>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(Args&&... args) const {
    return !predicate(static_cast<Args&&>(args)...);
  }
};

/// Whether element `i` satisfies a predicate, which may take it by a mutable reference.
template <class It, class Predicate>
struct element_test {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);

  It first;
  mutable Predicate predicate;

  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(std::size_t i) const {
    value_type_of<It> value = detail::value_at(first, i);
    return static_cast<bool>(predicate(value));
  }
};

/// The same for the elements `i` of two ranges.
template <class A, class B, class Predicate>
struct pair_test {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<A>) + sizeof(value_type_of<B>);

  A a;
  B b;
  mutable Predicate predicate;

  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(std::size_t i) const {
    return detail::with_element(a, i, [&](auto& left) {
      return detail::with_element(
          b, i, [&](auto& right) { return static_cast<bool>(predicate(left, right)); });
    });
  }
};

/// Whether element `i` differs from the one before.
///
/// In a selection in place, element `i - 1` is overwritten before this reads it only with its own
/// value: any other comes from `i` or beyond, and is not written until the tile of `i` has made its
/// choices.
template <class It, class Equal>
struct starts_run {
  It first;
  mutable Equal are_same;

  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(std::size_t i) const {
    value_type_of<It> before = detail::value_at(first, i != 0 ? i - 1 : 0);
    value_type_of<It> value = detail::value_at(first, i);
    return i == 0 || !are_same(before, value);
  }
  /// The same for any element but the first.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE bool differs_from_previous(std::size_t i) const {
    value_type_of<It> before = detail::value_at(first, i - 1);
    value_type_of<It> value = detail::value_at(first, i);
    return !are_same(before, value);
  }
};

template <class... Members>
std::index_sequence_for<Members...> indices_of_members(const cuda::std::tuple<Members...>& tuple);

/// The indices of a tuple's members. Thrust's zip gives a class derived from one.
template <class Tuple>
using tuple_members = decltype(detail::indices_of_members(std::declval<const Tuple&>()));

template <class Function, class Tuple, std::size_t... Index>
GPUCONTAINERS_DETAIL_KERNEL_CODE auto call_with_members(Function& function, Tuple& members,
                                                        std::index_sequence<Index...> /*indices*/)
    -> decltype(function(cuda::std::get<Index>(members)...)) {
  return function(cuda::std::get<Index>(members)...);
}

/// Passes the members of a tuple as separate arguments, to a function object that takes them so.
template <class Function>
struct unpacking {
  mutable Function function;

  template <class Element>
  GPUCONTAINERS_DETAIL_KERNEL_CODE auto operator()(Element&& element) const {
    return call(function, element, &element);
  }

 private:
  template <class Callee, class Element, class... Members>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static auto call(Callee& callee, Element& element,
                                                    const cuda::std::tuple<Members...>* /*type*/)
      -> decltype(detail::call_with_members(callee, element,
                                            std::index_sequence_for<Members...>())) {
    return detail::call_with_members(callee, element, std::index_sequence_for<Members...>());
  }
  template <class Callee, class Element>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static auto call(Callee& callee, Element& element,
                                                    const void* /*type*/)
      -> decltype(callee(element)) {
    return callee(element);
  }
};

GPUCONTAINERS_DETAIL_END
