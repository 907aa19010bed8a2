// The type in which a reduction keeps its running totals. Only device code can name it, since the
// host cannot ask what a `__device__` lambda returns.
#pragma once

#include <gpucontainers/detail/core/key_order.hpp>
#include <gpucontainers/detail/memory/element_traits.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <cstring>
#include <cuda/std/functional>
#include <cuda/std/utility>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// Storage for a running total: a `T`, or any number.
template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) partial_storage {
  char bytes[round_up(sizeof(T), 16)];  // Padding would not be copied.
};

/// A running total of `Term`s in memory.
template <class T, class Term>
struct stored_total {
  partial_storage<T> storage;
};

template <class T, class Term>
struct storage_for {
  using type = stored_total<T, Term>;
};
template <class T, class Term>
struct storage_for<T, stored_total<T, Term>> : storage_for<T, Term> {};

/// Adds half floats in single precision. In their own, even a sum by halves is off by several
/// units.
struct add_as_floats {
  template <class Plus>
  constexpr add_as_floats(const Plus& /*named*/) noexcept {}

  GPUCONTAINERS_DETAIL_KERNEL_CODE float operator()(float a, float b) const { return a + b; }
};

/// What stands in for `Op` over `T`s.
template <class T, class Op>
using accurate = std::conditional_t<is_float_key<T> && sizeof(T) == 2 &&
                                        std::is_convertible_v<T, float> && is_plus<Op, T>,
                                    add_as_floats, Op>;

/// Applies the operator of a call whose destination is a `T`. As in Thrust the totals have the type
/// that it returns, so nothing is narrowed to a `T` that the operator would have taken whole.
template <class T, class Op>
struct accumulator {
  /// What totals of `Term`s, or of such totals, are kept in.
  template <class Term>
  using stored = std::conditional_t<std::is_same_v<accurate<T, Op>, cuda::std::plus<T>>, T,
                                    typename storage_for<T, Term>::type>;

  mutable accurate<T, Op> op;

  /// The total of one term.
  template <class Term>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto total_of(const Term& term) const {
    return static_cast<std::remove_pointer_t<decltype(total_type<Term>())>>(term);
  }
  template <class Term>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto total_of(
      const stored_total<T, Term>& kept) const {
    std::remove_pointer_t<decltype(total_type<Term>())> total;
    ::memcpy(static_cast<void*>(&total), &kept, sizeof total);
    return total;
  }

  template <class Term, class Total>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE static stored<Term> store(const Total& total) {
    if constexpr (std::is_same_v<stored<Term>, T>) {
      return total;
    } else {
      stored<Term> kept{};
      ::memcpy(&kept, &total, sizeof total);
      return kept;
    }
  }

  /// `earlier` is a total, a term or a start value.
  template <class Earlier, class Later>
  GPUCONTAINERS_DETAIL_KERNEL_CODE auto operator()(const Earlier& earlier,
                                                   const Later& later) const {
    using total = decltype(total_of(later));
    return static_cast<total>(op(static_cast<total>(earlier), total_of(later)));
  }

 private:
  template <class Operand>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static auto result_for(accurate<T, Op>& callee,
                                                          const Operand& operand, int)
      -> std::decay_t<decltype(callee(Operand(operand), Operand(operand)))>*;
  template <class Operand>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static T* result_for(accurate<T, Op>& callee,
                                                        const Operand& operand, long);

  /// A pointer to the type. The operator is only ever given two operands of one type.
  template <class Term>
  GPUCONTAINERS_DETAIL_KERNEL_CODE auto* total_type() const {
    using own = std::remove_pointer_t<decltype(result_for(op, cuda::std::declval<T>(), 0))>;
    if constexpr (std::is_arithmetic_v<own> && std::is_arithmetic_v<Term>) {
      using wide = std::common_type_t<own, Term>;
      return usable<Term>(decltype(result_for(op, wide(), 0))());
    } else {
      return usable<Term>(static_cast<own*>(nullptr));
    }
  }

  /// What is returned may be no value at all, but an expression that converts to one.
  template <class Term, class Total>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static auto* usable(Total* /*type*/) {
    constexpr bool is_value = is_bytewise<Total> && std::is_default_constructible_v<Total> &&
                              sizeof(Total) <= sizeof(partial_storage<T>);
    constexpr bool converts = std::is_constructible_v<Total, const Term&> &&
                              std::is_constructible_v<Total, const T&> &&
                              std::is_constructible_v<T, const Total&>;
    return static_cast<std::conditional_t<is_value && converts, Total, T>*>(nullptr);
  }
};

GPUCONTAINERS_DETAIL_END
