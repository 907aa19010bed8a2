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
  using storage_type = state;

  It first;
  Test test;
  bool* answers;
  To to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i,
                                                            bool is_read_again) const {
    if (answers == nullptr) return test(i) ? 1 : 0;
    if (is_read_again) return answers[i] ? 1 : 0;
    answers[i] = test(i);
    return answers[i] ? 1 : 0;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static state combine(state a, state b) { return a + b; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void emit(std::size_t i, state own, state kept,
                                             std::size_t /*count*/) const {
    if (own != 0) to.put(kept - 1, value_at(first, i));
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(state kept, std::size_t /*count*/) const {
    to.set_size(kept);
  }
};

/// The runs that start in a stretch of elements, and the total of its last.
template <class Total>
struct keyed_state {
  std::size_t runs;
  Total total;
};

/// The scan that reduces each run of equal keys to a `Value`.
template <class Starts, class Values, class Value, class Op, class KeysTo, class ValuesTo>
struct keyed_scan {
  using storage_type = keyed_state<partial_storage<Value>>;

  Starts is_start;
  Values values;
  accumulator<Value, Op> op;
  KeysTo keys_to;
  ValuesTo values_to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i,
                                                           bool /*is_read_again*/) const {
    auto total = op.total_of(value_at(values, i));
    return keyed_state<decltype(total)>{is_start(i) ? 1U : 0U, total};
  }
  template <class State>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE State combine(const State& a,
                                                               const State& b) const {
    return {a.runs + b.runs,
            b.runs != 0 ? b.total : static_cast<decltype(a.total)>(op(a.total, b.total))};
  }
  template <class State>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void emit(std::size_t i, const State& own, const State& so_far,
                                             std::size_t count) const {
    if (own.runs != 0) keys_to.put(so_far.runs - 1, value_at(is_start.first, i));
    if (i + 1 == count || is_start(i + 1))
      values_to.put(so_far.runs - 1, static_cast<Value>(so_far.total));
  }
  template <class State>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(const State& all, std::size_t /*count*/) const {
    keys_to.set_size(all.runs);
    values_to.set_size(all.runs);
  }
};

GPUCONTAINERS_DETAIL_END
