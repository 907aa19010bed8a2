// The reductions of a range into a start value: see reduce_kernel.hpp for what a reduction is.
#pragma once

#include <gpucontainers/detail/kernels/accumulator.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/pairwise.hpp>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class It, class Function, bool AsValue = false>
struct mapped_terms {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);

  It first;
  mutable Function function;

  GPUCONTAINERS_DETAIL_KERNEL_CODE auto operator()(std::size_t i) const {
    return with_element<AsValue>(first, i, [&](auto& element) { return function(element); });
  }
};

template <class It>
struct plain_terms {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);

  It first;

  GPUCONTAINERS_DETAIL_KERNEL_CODE value_type_of<It> operator()(std::size_t i) const {
    return value_at(first, i);
  }
};

template <class A, class B, class Function>
struct paired_terms {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<A>) + sizeof(value_type_of<B>);

  A a;
  B b;
  mutable Function function;

  GPUCONTAINERS_DETAIL_KERNEL_CODE auto operator()(std::size_t i) const {
    return with_element<true>(a, i, [&](auto& left) {
      return with_element<true>(b, i, [&](auto& right) { return function(left, right); });
    });
  }
};

/// Folds `terms(i)` into `init`. As in Thrust, the running total has the type that `op` returns.
template <class Terms, class T, class Op>
struct fold {
  using result_type = T;
  using storage_type = partial_storage<T>;
  static constexpr std::size_t read_bytes = Terms::read_bytes;

  Terms terms;
  mutable T init;
  mutable Op op;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i) const {
    auto term = terms(i);
    using returned = std::decay_t<decltype(op(init, term))>;
    // What is returned may be no value at all, but an expression that converts to one.
    constexpr bool is_value = std::is_default_constructible_v<returned> &&
                              std::is_constructible_v<returned, decltype(term)&>;
    return static_cast<std::conditional_t<is_value, returned, T>>(term);
  }

  template <class Total>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE Total combine(Total a, Total b) const {
    return static_cast<Total>(op(a, b));
  }
  template <class Total>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE T finish(Total total) const {
    return static_cast<T>(op(init, total));
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE T of_nothing() const { return init; }
};

template <class Predicate>
struct one_if {
  mutable Predicate predicate;

  template <class T>
  GPUCONTAINERS_DETAIL_KERNEL_CODE unsigned operator()(T& element) const {
    return predicate(element) ? 1 : 0;
  }
};

GPUCONTAINERS_DETAIL_END
