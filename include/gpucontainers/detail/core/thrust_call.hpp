// The ordering rule for a call of Thrust's, whoever runs it. The call keeps its stream and its
// waits.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_operands.hpp>

#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// An argument of a Thrust call.
template <class Argument>
struct thrust_argument {
  const Argument& argument;
  bool is_policy_ours;
  /// The end of a range adds nothing to its start, and like an empty one may lie in the next block.
  bool is_skipped = false;
};

template <class Argument>
void gpucontainers_list_operands(operands_of& list, const thrust_argument<Argument>& given) {
  const std::size_t first = list.size();
  if (!given.is_skipped) gpucontainers_list_operands(list, given.argument);
  if (list.size() != first) list.mark_for_thrust(first, given.is_policy_ours);
}

/// Returns `work()`, which queues work on `on`, and waits for it unless `on` is ordered.
template <class Work, class... Arguments>
auto run_thrust_call(const bound_stream& on, const Work& work,
                     const thrust_argument<Arguments>&... arguments) {
  if constexpr (std::is_void_v<decltype(work())>) {
    detail::run_call<call_kind::thrust>(on, work, arguments...);
  } else {
    const operands_of operands(arguments...);
    ordered_call call(on, call_kind::thrust, &operands);
    auto result = work();
    call.finish();
    return result;
  }
}

GPUCONTAINERS_DETAIL_END
