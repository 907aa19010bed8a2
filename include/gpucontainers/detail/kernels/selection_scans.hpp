// Selections and keyed reductions as scans: see chunked_scan.hpp. Each output has `put(index,
// value)` and `set_size(count)`.
#pragma once

#include <gpucontainers/detail/kernels/accumulator.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// The scan that keeps element `i` if `test(i)`. With `answers`, the test is made only once.
template <class It, class Test, class To>
struct selection_scan {
  using state = std::size_t;

  It first;
  Test test;
  bool* answers;
  To to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i,
                                                            bool is_second_pass) const {
    if (answers == nullptr) return test(i) ? 1 : 0;
    if (is_second_pass) return answers[i] ? 1 : 0;
    answers[i] = test(i);
    return answers[i] ? 1 : 0;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static state combine(state a, state b) { return a + b; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void emit(std::size_t i, state own, state kept,
                                             std::size_t /*count*/) const {
    if (own != 0) to.put(kept - 1, value_at(first, i));
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(state kept) const { to.set_size(kept); }
};

/// The scan that reduces each run of equal keys to a `Value`.
template <class Starts, class Values, class Value, class Op, class KeysTo, class ValuesTo>
struct keyed_scan {
  using term = value_type_of<Values>;

  /// The runs that start in a stretch of elements, and the total of its last.
  struct state {
    std::size_t runs;
    typename accumulator<Value, Op>::template stored<term> total;
    bool has_elements;
  };

  Starts is_start;
  Values values;
  accumulator<Value, Op> op;
  KeysTo keys_to;
  ValuesTo values_to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i,
                                                            bool /*is_second_pass*/) const {
    return {is_start(i) ? 1U : 0U, op.template store<term>(op.total_of(value_at(values, i))), true};
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state combine(const state& a,
                                                               const state& b) const {
    if (!a.has_elements || !b.has_elements) return a.has_elements ? a : b;
    if (b.runs != 0) return {a.runs + b.runs, b.total, true};
    return {a.runs, op.template store<term>(op(op.total_of(a.total), b.total)), true};
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void emit(std::size_t i, const state& own, const state& so_far,
                                             std::size_t count) const {
    if (own.runs != 0) keys_to.put(so_far.runs - 1, value_at(is_start.first, i));
    if (i + 1 == count || is_start(i + 1)) {
      values_to.put(so_far.runs - 1, static_cast<Value>(op.total_of(so_far.total)));
    }
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(const state& all) const {
    keys_to.set_size(all.runs);
    values_to.set_size(all.runs);
  }
};

GPUCONTAINERS_DETAIL_END
