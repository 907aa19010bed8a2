// The reductions of a range into a start value: see reduce_kernel.hpp for what a reduction is.
#pragma once

#include <gpucontainers/detail/kernels/accumulator.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/pairwise.hpp>
#include <gpucontainers/detail/kernels/small_grids.hpp>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

// A reduction, or its terms, may leave these flags out.
template <class Reduction>
using costly_flag = require<Reduction::may_be_costly>;
template <class Reduction>
using packs_flag = require<Reduction::reads_packs>;
template <class Reduction>
using grids_flag = require<Reduction::reads_grids>;

/// Whether a kernel can load several elements at once.
template <class It>
inline constexpr bool is_packable = false;
template <class T>
inline constexpr bool is_packable<T*> =
    std::is_arithmetic_v<T> && !std::is_volatile_v<T> && sizeof(T) <= 4;

template <class T>
inline constexpr unsigned pack_length = 16 / sizeof(T);

/// Whether a function of `T`s is known to cost no more than their read.
template <class Function, class T>
inline constexpr bool is_cheap_function = is_arithmetic_operator<Function, T>;

template <class It, class Function, bool AsValue = false>
struct mapped_terms {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);
  static constexpr bool may_be_costly =
      !std::is_pointer_v<It> || !is_cheap_function<Function, value_type_of<It>>;
  static constexpr bool reads_packs = AsValue && is_packable<It>;
  static constexpr bool reads_grids = grids_under<It>::exist;

  It first;
  mutable Function function;

  GPUCONTAINERS_DETAIL_KERNEL_CODE auto operator()(std::size_t i) const {
    return detail::with_element<AsValue>(first, i,
                                         [&](auto& element) { return function(element); });
  }
  template <class Value>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto of(Value element) const {
    return function(element);
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE bool has_small_grids() const {
    return grids_under<It>::are_small(first);
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto over_small_grids() const {
    auto quick = grids_under<It>::as_small(first);
    return mapped_terms<decltype(quick), Function, AsValue>{quick, function};
  }
};

template <class It>
struct plain_terms {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);
  static constexpr bool may_be_costly = !std::is_pointer_v<It>;
  static constexpr bool reads_packs = is_packable<It>;
  static constexpr bool reads_grids = grids_under<It>::exist;

  It first;

  GPUCONTAINERS_DETAIL_KERNEL_CODE value_type_of<It> operator()(std::size_t i) const {
    return detail::value_at(first, i);
  }
  template <class Value>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static Value of(Value element) {
    return element;
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE bool has_small_grids() const {
    return grids_under<It>::are_small(first);
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto over_small_grids() const {
    auto quick = grids_under<It>::as_small(first);
    return plain_terms<decltype(quick)>{quick};
  }
};

template <class A, class B, class Function>
struct paired_terms {
  static constexpr std::size_t read_bytes = sizeof(value_type_of<A>) + sizeof(value_type_of<B>);
  static constexpr bool may_be_costly = !std::is_pointer_v<A> || !std::is_pointer_v<B> ||
                                        !is_cheap_function<Function, value_type_of<A>>;
  static constexpr bool reads_grids = grids_under<A>::exist || grids_under<B>::exist;

  A a;
  B b;
  mutable Function function;

  GPUCONTAINERS_DETAIL_KERNEL_CODE auto operator()(std::size_t i) const {
    return detail::with_element<true>(a, i, [&](auto& left) {
      return detail::with_element<true>(b, i, [&](auto& right) { return function(left, right); });
    });
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE bool has_small_grids() const {
    return grids_under<A>::are_small(a) && grids_under<B>::are_small(b);
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto over_small_grids() const {
    auto left = grids_under<A>::as_small(a);
    auto right = grids_under<B>::as_small(b);
    return paired_terms<decltype(left), decltype(right), Function>{left, right, function};
  }
};

/// Folds `terms(i)` into `init`. As in Thrust, the running total has the type that `op` returns.
template <class Terms, class T, class Op>
struct fold {
  using result_type = T;
  using storage_type = partial_storage<T>;
  static constexpr std::size_t read_bytes = Terms::read_bytes;
  static constexpr bool may_be_costly = is_detected<costly_flag, Terms>;
  static constexpr bool reads_packs = is_detected<packs_flag, Terms>;
  static constexpr bool reads_grids = is_detected<grids_flag, Terms>;

  Terms terms;
  mutable T init;
  mutable Op op;

  template <class Term>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto total_of(Term term) const {
    using returned = std::decay_t<decltype(op(init, term))>;
    // What is returned may be no value at all, but an expression that converts to one.
    constexpr bool is_value =
        std::is_default_constructible_v<returned> && std::is_constructible_v<returned, Term&>;
    return static_cast<std::conditional_t<is_value, returned, T>>(term);
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i) const {
    return total_of(terms(i));
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto elements() const { return terms.first; }
  template <class Value>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read_pack(const Value* values,
                                                                std::size_t /*first*/) const {
    using total = decltype(read(0));
    return detail::total_of_batch<pack_length<Value>, total>(
        [](unsigned /*k*/) { return true; },
        [&](unsigned k) { return total_of(terms.of(values[k])); },
        [&](const total& a, const total& b) { return combine(a, b); });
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

template <class Value, class T>
inline constexpr bool is_cheap_function<one_if<is_equal_to<Value>>, T> = std::is_scalar_v<T>;

GPUCONTAINERS_DETAIL_END
