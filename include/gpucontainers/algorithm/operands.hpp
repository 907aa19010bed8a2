// What `copy`, `fill` and `transform` share: checking their ranges and choosing a queue.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpucontainers/iterator/origins.hpp>
#include <gpucontainers/iterator/range_access.hpp>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace gpucontainers::detail {

template <class... Ranges>
using if_ranges = require<(is_range<Ranges> && ...)>;

template <class It>
constexpr void check_writable() {
  using reference = typename std::iterator_traits<It>::reference;
  static_assert(!std::is_const_v<std::remove_reference_t<reference>> &&
                    !std::is_same_v<reference, device_reference<const value_type_of<It>>>,
                "gpucontainers: the destination is const; pass a range that can be written");
}

/// The common length of a source and a destination.
template <class From, class To>
std::size_t matching_length(From& from, To& to) {
  const std::size_t count = length_of(from);
  if (count == length_of(to)) return count;
  throw_error<std::invalid_argument>("the source has %zu elements but the destination has %zu",
                                     count, length_of(to));
}

/// The addresses that a linear range covers.
template <class It>
std::pair<std::uintptr_t, std::uintptr_t> extent_of(const It& first, std::size_t count) {
  const auto* lowest = layout_of<It>::address(first);
  if constexpr (layout_of<It>::is_reversed) lowest -= count - 1;
  return {reinterpret_cast<std::uintptr_t>(lowest),
          reinterpret_cast<std::uintptr_t>(lowest + count)};
}

[[noreturn]] inline void throw_partial_overlap() {
  throw std::invalid_argument(
      "gpucontainers: the source and the destination overlap without being the very same range");
}

/// Whether two ranges are the very same. Throws if they overlap otherwise, as far as can be seen.
template <class From, class To>
bool is_same_range(const From& from, const To& to, std::size_t count) {
  if constexpr (is_linear<From> && is_linear<To>) {
    const auto source = extent_of(from, count);
    const auto target = extent_of(to, count);
    if (source.second <= target.first || target.second <= source.first) return false;
    const bool same_order =
        layout_of<From>::is_reversed == layout_of<To>::is_reversed || count == 1;
    if (source != target || !same_order) throw_partial_overlap();
    return true;
  } else {
    return false;
  }
}

/// Where a call without a stream goes: the destination's queue. Pageable memory has none, so the
/// call blocks, on the first source's stream.
template <class To, class... From>
queue queue_for(const To& to, const From&... from) {
  std::optional<queue> found;
  const auto note = [&](const queue& each) { found = found.value_or(each); };
  for_each_queue(to, note);
  if (found) return *found;
  (for_each_queue(from, note), ...);
  queue blocking = found.value_or(queue{});
  blocking.is_ordered = false;
  return blocking;
}

/// Waits until the CPU may do the work of a call on `on` that touches `ranges`.
template <class... Its>
void await_operands(const queue& on, const Its&... ranges) {
  if (on.is_ordered) on.wait();
  (await_origins(ranges), ...);
}

/// Runs device work as one call, ordered both ways with the containers under `ranges`.
template <class Work, class... Its>
void run_call_with(const queue& on, const Work& work, const Its&... ranges) {
  run_call(on, [&] { run_ordered_with(on, work, ranges...); });
}

}  // namespace gpucontainers::detail
