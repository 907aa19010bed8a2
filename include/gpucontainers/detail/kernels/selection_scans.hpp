// Selections and keyed reductions as scans: see scan.hpp. Each output has `put(index,
// value)` and `set_size(count)`.
#pragma once

#include <gpucontainers/detail/kernels/accumulator.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// The scan that keeps element `i` if `test(i)`.
template <class It, class Test, class To>
struct selection_scan {
  using state = std::size_t;
  using storage_type = state;

  It first;
  Test test;
  To to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE state read(std::size_t i) const {
    return test(i) ? 1 : 0;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static state combine(state a, state b) { return a + b; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void write(std::size_t i, state before, state so_far) const {
    if (so_far != before) to.put(before, detail::value_at(first, i));
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(state kept, std::size_t /*count*/) const {
    to.set_size(kept);
  }
};

/// The runs that start in a stretch of elements, and the total of its last.
template <class Total>
struct keyed_state {
  std::size_t runs = 0;
  /// Braces would not call an explicit constructor.
  Total total = Total();
};

/// The scan that reduces each run of equal keys to a `Value`. `run_keyed_scan` runs it.
template <class Starts, class Values, class Value, class Op, class KeysTo, class ValuesTo>
struct keyed_scan {
  using key_type = value_type_of<decltype(Starts::first)>;
  using value_type = Value;
  using storage_type = keyed_state<partial_storage<Value>>;

  Starts is_start;
  Values values;
  accumulator<Value, Op> op;
  KeysTo keys_to;
  ValuesTo values_to;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i) const {
    auto total = op.total_of(detail::value_at(values, i));
    return keyed_state<decltype(total)>{is_start(i) ? 1U : 0U, total};
  }
  template <class State>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE State combine(const State& a,
                                                               const State& b) const {
    return {a.runs + b.runs,
            b.runs != 0 ? b.total : static_cast<decltype(a.total)>(op(a.total, b.total))};
  }
  template <class Total>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void end_run(std::size_t run, const Total& total) const {
    values_to.put(run, static_cast<Value>(total));
  }
  /// The start of a run is the end of the one before.
  template <class Total>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void start_run(std::size_t run, const key_type& key,
                                                  const Total& ended) const {
    keys_to.put(run, key);
    if (run != 0) end_run(run - 1, ended);
  }
  template <class State>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void write(std::size_t i, const State& before,
                                              const State& so_far) const {
    if (so_far.runs != before.runs)
      start_run(before.runs, detail::value_at(is_start.first, i), before.total);
  }
  template <class State>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(const State& all, std::size_t count) const {
    if (count != 0) end_run(all.runs - 1, all.total);
    keys_to.set_size(all.runs);
    values_to.set_size(all.runs);
  }
};

GPUCONTAINERS_DETAIL_END
