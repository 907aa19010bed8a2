// The ordering rule for a call of Thrust's, whoever runs it. The call keeps its stream and its
// waits.
#pragma once

#include <gpucontainers/detail/core/iterators/origins.hpp>

#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// An argument of a Thrust call.
template <class Argument>
struct thrust_operand {
  const Argument& argument;
  bool is_policy_ours;
  /// The end of a range adds nothing to its start, and like an empty one may lie in the next block.
  bool is_skipped = false;
};

/// Under a policy that is not ours, a blocking container acts as Thrust's vector does, unless a
/// scope has its work. So a program that changed only the type keeps the concurrency that it had.
template <class Argument, class Visit>
void gpucontainers_for_each_operand(const thrust_operand<Argument>& operand, const Visit& visit) {
  if (operand.is_skipped) return;
  gpucontainers_for_each_operand(operand.argument, [&](origin found) {
    if (!found.has_owner()) return;
    found.gets_edges = operand.is_policy_ours || found.on.is_ordered ||
                       (this_thread().scope != nullptr && found.on.is_taken_by_scope());
    visit(found);
  });
}

/// A mirror's host side and a pinned vector's `data()` look pageable, and yet a kernel can use
/// them. Their containers' next host access must wait for it.
template <class Argument>
void note_unowned_use(const queue& on, const thrust_operand<Argument>& operand) {
  if (operand.is_skipped) return;
  detail::for_each_origin(operand.argument, [&](const origin& found) {
    if (!found.is_queued() && found.address != nullptr) pending_work::note(found, on.stream());
  });
}

template <class It>
void note_unowned_use(const queue& on, const thrust_operand<accessed<It>>& source) {
  detail::note_unowned_use(on, thrust_operand<It>{source.argument.operand, source.is_policy_ours});
}

/// Returns `call()`, which queues work on `on`, and waits for it unless `on` is ordered.
template <class Call, class... Arguments>
auto run_thrust_call(const queue& on, const Call& call,
                     const thrust_operand<Arguments>&... operands) {
  const default_stream_use turn(on.handle);
  const scoped_value no_host_reads(this_thread().is_in_thrust_call, true);
  detail::follow_operands(on, operands...);
  rollback after_failure([&] { detail::hold_back_operands(on, operands...); });
  const auto finish = [&] {
    after_failure.dismiss();
    if (!on.is_ordered) return;
    detail::hold_back_operands(on, operands...);
    (detail::note_unowned_use(on, operands), ...);
  };
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    finish();
  } else {
    auto result = call();
    finish();
    return result;
  }
}

GPUCONTAINERS_DETAIL_END
