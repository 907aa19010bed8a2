// Finding the containers behind an iterator, to order their streams and to spot aliasing.
#pragma once

#include <thrust/iterator/permutation_iterator.h>

#include <cstdint>
#include <cuda/std/tuple>
#include <gpucontainers/iterator/inspection.hpp>
#include <gpucontainers/memory/reach.hpp>
#include <optional>

namespace gpucontainers::detail {

/// One piece of memory that an iterator reads.
struct origin {
  /// Empty for pageable memory, which never has work queued on it.
  std::optional<queue> on;
  /// Null where an adaptor hides it.
  const void* address = nullptr;
};

template <class It>
using base_of = decltype(std::declval<const It&>().base());
template <class It>
using zipped_of = decltype(std::declval<const It&>().get_iterator_tuple());
template <class It>
using carried_queue_of = decltype(queue_of(std::declval<const It&>()));

/// A permutation's `base()` gives its indices; its elements are out of reach.
template <class It>
inline constexpr bool is_permutation = false;
template <class Elements, class Indices>
inline constexpr bool is_permutation<thrust::permutation_iterator<Elements, Indices>> = true;

/// Calls `visit(origin)` for all that `at` reads, looking through Thrust's and the standard's
/// adaptors. What is hidden or carries no stream is taken to be on the default stream.
template <class It, class Visit>
void for_each_origin(const It& at, const Visit& visit) {
  if constexpr (is_iterator<It>) {
    constexpr bool is_queued = iterator_space<It> != memory_space::pageable;
    if constexpr (is_detected<carried_queue_of, It> || std::is_pointer_v<It> ||
                  is_detected<raw_device_pointer, It>) {
      origin found{std::nullopt, raw_address(at)};
      if constexpr (is_queued) found.on = queue{};
      if constexpr (is_queued && is_detected<carried_queue_of, It>) found.on = queue_of(at);
      visit(found);
    } else if constexpr (is_detected<zipped_of, It>) {
      cuda::std::apply([&](const auto&... parts) { (for_each_origin(parts, visit), ...); },
                       at.get_iterator_tuple());
    } else {
      if constexpr (is_detected<base_of, It>) for_each_origin(at.base(), visit);
      if constexpr (is_queued && (is_permutation<It> || !is_detected<base_of, It>)) {
        visit(origin{queue{}, nullptr});
      } else if constexpr (is_permutation<It>) {
        visit(origin{});
      }
    }
  }
}

template <class It, class Visit>
void for_each_queue(const It& at, const Visit& visit) {
  for_each_origin(at, [&](const origin& found) {
    if (found.on) visit(*found.on);
  });
}

/// The queue on which to read `at` when nothing else names one.
template <class It>
queue first_queue(const It& at) {
  std::optional<queue> first;
  for_each_queue(at, [&](const queue& found) { first = first.value_or(found); });
  return first.value_or(queue{});
}

/// Whether reading through `at` might touch `[begin, end]`. The end counts because that is where a
/// reverse iterator starts.
template <class It>
bool may_read(const It& at, const void* begin, const void* end) {
  bool overlaps = false;
  for_each_origin(at, [&](const origin& found) {
    const auto address = reinterpret_cast<std::uintptr_t>(found.address);
    overlaps = overlaps || address == 0 ||
               (reinterpret_cast<std::uintptr_t>(begin) <= address &&
                address <= reinterpret_cast<std::uintptr_t>(end));
  });
  return overlaps;
}

/// Queues `work` on `on` behind the earlier work of the containers under `ranges`, and holds back
/// their later work, their free included, until it is done.
template <class Work, class... Its>
void run_ordered_with(const queue& on, Work&& work, const Its&... ranges) {
  const auto hold_back = [&] {
    (for_each_queue(ranges, [&](const queue& other) { order_queues(on, other, edge::after_call); }),
     ...);
  };
  (for_each_queue(ranges, [&](const queue& other) { order_queues(other, on); }), ...);
  rollback after_failure(hold_back);
  std::forward<Work>(work)();
  after_failure.dismiss();
  hold_back();
}

/// Throws unless a kernel on the current device can use all that is under `ranges`.
template <class... Its>
void check_reach_of(const Its&... ranges) {
  const auto check = [](const origin& found) {
    if (found.on) check_reach(found.address);
  };
  (for_each_origin(ranges, check), ...);
}

/// Waits until the CPU may touch what is under `at`.
template <class It>
void await_origins(const It& at) {
  for_each_queue(at, [](const queue& other) { other.wait(); });
}

}  // namespace gpucontainers::detail
