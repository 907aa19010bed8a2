// Selections and keyed reductions as scans: see chunked_scan.hpp.
#pragma once

#include <gpucontainers/algorithm/detail/bounded_output.hpp>
#include <gpucontainers/algorithm/detail/element_reads.hpp>

#include <cstddef>
#include <cuda/std/functional>

namespace gpucontainers::detail {

/// The scan that keeps element `i` if `test(i)`. With `answers`, the test is made only once.
template <class It, class Test, class T>
struct selection_scan {
  using state = std::size_t;

  It first;
  Test test;
  bool* answers;
  bounded_output<T> to;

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

/// The scan that reduces each run of equal keys.
template <class Keys, class Values, class Key, class Value, class Op>
struct keyed_scan {
  /// The runs that start in a stretch of elements, and the total of its last.
  struct state {
    std::size_t runs;
    Value total;
    bool has_elements;
  };

  starts_run<Keys, cuda::std::equal_to<>> is_start;
  Values values;
  mutable Op op;
  bounded_output<Key> keys_to;
  bounded_output<Value> values_to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i,
                                                            bool /*is_second_pass*/) const {
    return {is_start(i) ? 1U : 0U, static_cast<Value>(value_at(values, i)), true};
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state combine(const state& a,
                                                               const state& b) const {
    if (!a.has_elements || !b.has_elements) return a.has_elements ? a : b;
    return {a.runs + b.runs, b.runs != 0 ? b.total : static_cast<Value>(op(a.total, b.total)),
            true};
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void emit(std::size_t i, const state& own, const state& so_far,
                                             std::size_t count) const {
    if (own.runs != 0) keys_to.put(so_far.runs - 1, value_at(is_start.first, i));
    if (i + 1 == count || is_start(i + 1)) values_to.put(so_far.runs - 1, so_far.total);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(const state& all) const {
    keys_to.set_size(all.runs);
    values_to.set_size(all.runs);
  }
};

}  // namespace gpucontainers::detail
