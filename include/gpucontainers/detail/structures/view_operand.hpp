// What stands for an argument of any type when a call is ordered.
#pragma once

#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// The iterator under an argument if that is a view. `run_call` passes over whatever is no
/// iterator.
template <class Argument>
auto operand_of([[maybe_unused]] const Argument& argument) {
  if constexpr (is_detected<ragged_element, const Argument>) {
    return argument.values().begin();
  } else if constexpr (is_range<const Argument> && std::is_class_v<Argument>) {
    return begin(argument);
  } else if constexpr (is_iterator<Argument>) {
    return argument;
  } else {
    return 0;
  }
}

GPUCONTAINERS_DETAIL_END
