// The reductions of a range into a start value: see reduce_kernel.hpp for what a reduction is.
#pragma once

#include <gpucontainers/algorithm/detail/element_reads.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace gpucontainers::detail {

/// Room for one block's total: a `T`, or any number. Only device code can name the total's type,
/// since the host cannot ask what a `__device__` lambda returns.
template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) partial_room {
  char bytes[sizeof(T)];
};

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
  using room_type = partial_room<T>;
  static constexpr std::size_t read_bytes = Terms::read_bytes;

  Terms terms;
  mutable T init;
  mutable Op op;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i) const {
    auto term = terms(i);
    using returned = std::decay_t<decltype(op(init, term))>;
    constexpr bool fits = is_bytewise<returned> && sizeof(returned) <= sizeof(room_type) &&
                          std::is_default_constructible_v<returned>;
    return static_cast<std::conditional_t<fits, returned, T>>(term);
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

/// Makes `op` work on `T`s alone, so that a fold accumulates in that type.
template <class T, class Op>
struct in_type {
  mutable Op op;

  template <class Term>
  GPUCONTAINERS_DETAIL_KERNEL_CODE T operator()(const T& total, const Term& term) const {
    return static_cast<T>(op(total, static_cast<T>(term)));
  }
};

/// How many reads a thread keeps in flight.
template <std::size_t ReadBytes>
inline constexpr unsigned reads_in_flight =
    static_cast<unsigned>(std::clamp<std::size_t>(64 / ReadBytes, 1, 8));

/// Combines `read(i)` for `i` and each `stride` further on below `count`, and reads each once.
template <unsigned InFlight, class Total, class Read, class Combine>
GPUCONTAINERS_DETAIL_KERNEL_CODE Total reduce_in_thread(std::size_t i, std::size_t stride,
                                                        std::size_t count, const Read& read,
                                                        const Combine& combine) {
  Total total{};
  Total values[InFlight];
  if (i < count) total = read(i);
  for (i += stride; i + (InFlight - 1) * stride < count; i += InFlight * stride) {
    GPUCONTAINERS_DETAIL_UNROLL
    for (unsigned k = 0; k < InFlight; ++k) values[k] = read(i + k * stride);
    GPUCONTAINERS_DETAIL_UNROLL
    for (unsigned k = 0; k < InFlight; ++k) total = combine(total, values[k]);
  }
  GPUCONTAINERS_DETAIL_UNROLL
  for (unsigned k = 0; k + 1 < InFlight; ++k) {
    if (i + k * stride < count) values[k] = read(i + k * stride);
  }
  GPUCONTAINERS_DETAIL_UNROLL
  for (unsigned k = 0; k + 1 < InFlight; ++k) {
    if (i + k * stride < count) total = combine(total, values[k]);
  }
  return total;
}

/// The total of `[first, last)`, which is not empty, on the host back end. Halving keeps a long sum
/// of floats as accurate as a GPU's.
template <class Reduction>
auto total_by_halves(const Reduction& reduction, std::size_t first, std::size_t last)
    -> decltype(reduction.read(0)) {
  if (last - first == 1) return reduction.read(first);
  const std::size_t middle = first + (last - first) / 2;
  const auto lower = total_by_halves(reduction, first, middle);
  return reduction.combine(lower, total_by_halves(reduction, middle, last));
}

}  // namespace gpucontainers::detail
