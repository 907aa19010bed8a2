// Finding the containers behind an iterator, to order their streams and to spot aliasing.
#pragma once

#include <gpucontainers/detail/core/iterators/adaptor_parts.hpp>
#include <gpucontainers/detail/core/iterators/inspection.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstddef>
#include <cuda/std/tuple>

GPUCONTAINERS_DETAIL_BEGIN

template <class It>
using base_of = decltype(std::declval<const It&>().base());
template <class It>
using zipped_of = decltype(std::declval<const It&>().get_iterator_tuple());
template <class It>
using carried_stream_of = decltype(gpucontainers_stream_of(std::declval<const It&>()));

template <class It>
using source_of =
    typename remove_cvref_t<decltype(std::declval<const It&>().source())>::base_iterator;

/// Lists all that `at` reads, looking through Thrust's, libcu++'s and the standard's adaptors. What
/// is hidden or carries no stream is taken to be on the default stream.
template <bool IsReversed, class It>
void list_memory_under(operand_list& list, const It& at) {
  if constexpr (is_iterator<It>) {
    constexpr memory_space space = iterator_space<It>;
    constexpr bool is_queued = space != memory_space::pageable;
    if constexpr (is_detected<carried_stream_of, It> || std::is_pointer_v<It> ||
                  is_detected<raw_device_pointer, It>) {
      bound_stream on;
      if constexpr (is_queued && is_detected<carried_stream_of, It>)
        on = gpucontainers_stream_of(at);
      on.check_stamp();
      operand found(detail::raw_address(at), space, on);
      found.is_reversed = IsReversed;
      list.push_back(found);
    } else if constexpr (is_detected<parts_type, It>) {
      // Only the parts of a zip are sure to step with it.
      static constexpr bool are_reversed = IsReversed && is_detected<zipped_of, It>;
      cuda::std::apply(
          [&](const auto&... parts) {
            (detail::list_memory_under<are_reversed>(list, parts), ...);
          },
          detail::parts_of(at));
    } else if constexpr (is_detected<base_of, It>) {
      constexpr bool is_reversed =
          !is_detected<source_of, It> && IsReversed != is_detected<reversed_base, It>;
      detail::list_memory_under<is_reversed>(list, at.base());
    } else if constexpr (!is_generated<It> && (is_queued || !is_linear<It>)) {
      list.push_back({space, bound_stream()});
    }
  }
}

/// Anything but an iterator has no operands.
template <class It>
void gpucontainers_list_operands(operands_of& list, const It& at) {
  detail::list_memory_under<false>(list, at);
}

/// As a value, such as that of a fill.
template <class T>
void gpucontainers_list_operands(operands_of& list, const device_reference<T>& element) {
  list.push_back(
      detail::device_operand<const T>((&element).get(), gpucontainers_stream_of(element)));
}

template <class T>
void gpucontainers_list_operands(operands_of& list, const element_proxy<T>& element) {
  gpucontainers_list_operands(list, static_cast<const device_reference<T>&>(element));
}

template <class Test, template <class...> class Tuple, class... Its>
constexpr bool holds_for_any(const Tuple<Its...>* /*type*/) {
  return (Test::template of<Its>() || ...);
}
/// Whether any iterator in a tuple passes a `Test`, which is a class with a static `of<It>()`.
template <class Test, class Tuple>
inline constexpr bool any_part =
    detail::holds_for_any<Test>(static_cast<remove_cvref_t<Tuple>*>(nullptr));

/// Whether one of our containers' or views' iterators is listed under an iterator.
struct shows_container {
  template <class It>
  static constexpr bool of() {
    if constexpr (!is_iterator<It> || is_detected<carried_stream_of, It>) {
      return is_iterator<It>;
    } else if constexpr (is_detected<parts_type, It>) {
      return any_part<shows_container, parts_type<It>>;
    } else if constexpr (is_detected<base_of, It>) {
      return of<remove_cvref_t<base_of<It>>>();
    } else {
      return false;
    }
  }
};

/// The stream on which to read `at` when nothing else names one.
template <class It>
bound_stream first_stream(const It& at) {
  const operands_of operands(at);
  const operand* const first = operands.first_queued();
  return (first != nullptr ? bound_stream(first->on) : bound_stream()).waiting_in_scope();
}

template <class Argument>
constexpr bool is_host_iterator() {
  if constexpr (is_iterator<Argument>) {
    return !is_generated<Argument> && iterator_space<Argument> != memory_space::device;
  } else {
    return false;
  }
}

/// Whether a `stream_scope` lets a call leave its work on these queued: they are function objects,
/// values, or iterators with no memory under them but that of the containers that it takes.
template <class... Arguments>
bool stays_in_scope([[maybe_unused]] const Arguments&... arguments) {
  if constexpr ((is_host_iterator<Arguments>() || ...)) {
    return false;
  } else {
    return this_thread().scope != nullptr && operands_of(arguments...).are_taken_by_scope();
  }
}

template <class It>
using functor_of = decltype(std::declval<const It&>().functor());

/// Whether an iterator may read more than is listed under it. A view of the standard's, a function
/// object with room for a pointer, or an iterator of the user's own can read anything. If only
/// `WholeAllocations` count, a permutation stays within those that are listed under it.
template <bool WholeAllocations>
struct hides {
  template <class It>
  static constexpr bool of() {
    using plain = typename layout_of<It>::plain_iterator;
    if constexpr (is_linear<It>) {
      return false;
    } else if constexpr (!std::is_same_v<plain, It>) {
      return of<plain>();
    } else if constexpr (is_detected<source_of, It>) {
      return of<source_of<It>>();
    } else if constexpr (is_detected<zipped_of, It>) {
      return any_part<hides, zipped_of<It>>;
    } else if constexpr (WholeAllocations && is_detected<parts_type, It> &&
                         is_detected<base_of, It>) {
      return any_part<hides, parts_type<It>>;
    } else if constexpr (is_detected<functor_of, It>) {
      return sizeof(functor_of<It>) >= sizeof(void*) || of<remove_cvref_t<base_of<It>>>();
    } else if constexpr (is_generated<It> && is_detected<base_of, It>) {
      // Thrust's counting and constant iterators are built on a number.
      return !std::is_arithmetic_v<remove_cvref_t<base_of<It>>>;
    } else {
      return true;
    }
  }
};

using hides_reads = hides<false>;
using hides_allocations = hides<true>;

/// Whether reading through `at` might touch `[begin, end]`.
template <class It>
bool may_read(const It& at, const void* begin, const void* end) {
  return operands_of(at).any_may_touch(begin, end) || hides_reads::of<It>();
}

template <class It>
bool starts_among(const It& at, const void* begin, const void* end) {
  return operands_of(at).any_starts_among(begin, end);
}

template <class A, class B>
bool share_a_start(const A& a, const B& b) {
  return operands_of(a).shares_a_start_with(operands_of(b));
}

template <class A, class B>
bool may_share_allocation(const A& a, const B& b, bool on_device = false) {
  return operands_of(a).may_share_allocation_with(operands_of(b), on_device);
}

template <class... Its>
void check_reach_of(const Its&... ranges) {
  if (backend::device_count() > 1) operands_of(ranges...).check_reach();
}

/// Waits until the CPU may touch what is under `ranges`, as part of a call on `on`.
template <class... Its>
void wait_for_operands(const bound_stream& on, const Its&... ranges) {
  if (on.is_ordered) on.wait();
  operands_of(ranges...).wait_for_cpu_access();
}

GPUCONTAINERS_DETAIL_END
