// Listing the operands of a call, and running it.
#pragma once

#include <gpucontainers/detail/runtime/streams/bound_stream.hpp>

#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// The memory under a call's arguments. Each kind of argument has an overload of
/// `gpucontainers_list_operands`; those of iterators are in core/iterators/iterator_operands.hpp.
struct operands_of : operand_list {
  template <class... Arguments>
  GPUCONTAINERS_DETAIL_OUTLINED explicit operands_of(const Arguments&... arguments) {
    (gpucontainers_list_operands(*this, arguments), ...);
  }
};

inline void gpucontainers_list_operands(operands_of& list, const operand& one) {
  list.push_back(one);
}

/// An argument that is written only if this says so, whether or not it is const.
template <class Argument>
struct accessed {
  Argument argument;
  bool may_be_written;
  bool is_empty = false;
};

template <class Argument>
accessed<Argument> only_read(const Argument& argument) {
  return {argument, false};
}

template <class Argument>
void gpucontainers_list_operands(operands_of& list, const accessed<Argument>& access) {
  const std::size_t first = list.size();
  gpucontainers_list_operands(list, access.argument);
  if (!access.may_be_written) list.mark_read_only(first);
  if (access.is_empty) list.hide_addresses(first);
}

/// Runs `work` as one `ordered_call` over the arguments.
template <call_kind Kind = call_kind::outermost, class Work, class... Arguments>
void run_call(const stream_info& on, Work&& work, const Arguments&... arguments) {
  if constexpr (sizeof...(Arguments) == 0) {
    ordered_call call(on, Kind);
    std::forward<Work>(work)();
    call.finish();
  } else {
    const operands_of operands(arguments...);
    ordered_call call(on, Kind, &operands);
    std::forward<Work>(work)();
    call.finish();
  }
}

GPUCONTAINERS_DETAIL_END
