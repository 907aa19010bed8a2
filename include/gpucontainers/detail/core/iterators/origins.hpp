// Finding the containers behind an iterator, to order their streams and to spot aliasing.
#pragma once

#include <gpucontainers/detail/core/iterators/inspection.hpp>
#include <gpucontainers/detail/core/thrust/adaptors.hpp>
#include <gpucontainers/detail/memory/reach.hpp>

#include <cstdint>
#include <cuda/std/tuple>

GPUCONTAINERS_DETAIL_BEGIN

template <class It>
using base_of = decltype(std::declval<const It&>().base());
template <class It>
using zipped_of = decltype(std::declval<const It&>().get_iterator_tuple());
template <class It>
using carried_queue_of = decltype(gpucontainers_queue_of(std::declval<const It&>()));

template <class It>
using source_of =
    typename remove_cvref_t<decltype(std::declval<const It&>().source())>::base_iterator;

/// Calls `visit(origin)` for all that `at` reads, looking through Thrust's, libcu++'s and the
/// standard's adaptors. What is hidden or carries no stream is taken to be on the default stream.
template <bool IsReversed = false, class It, class Visit>
void for_each_origin(const It& at, const Visit& visit) {
  if constexpr (is_iterator<It>) {
    constexpr memory_space space = iterator_space<It>;
    constexpr bool is_queued = space != memory_space::pageable;
    if constexpr (is_detected<carried_queue_of, It> || std::is_pointer_v<It> ||
                  is_detected<raw_device_pointer, It>) {
      queue on;
      if constexpr (is_queued && is_detected<carried_queue_of, It>) on = gpucontainers_queue_of(at);
      origin found(detail::raw_address(at), space, on);
      found.is_reversed = IsReversed;
      found.on.check_stamp();
      visit(found);
    } else if constexpr (is_detected<parts_type, It>) {
      // Only the parts of a zip are sure to step with it.
      static constexpr bool are_reversed = IsReversed && is_detected<zipped_of, It>;
      cuda::std::apply(
          [&](const auto&... parts) { (detail::for_each_origin<are_reversed>(parts, visit), ...); },
          detail::parts_of(at));
    } else if constexpr (is_detected<base_of, It>) {
      constexpr bool is_reversed =
          !is_detected<source_of, It> && IsReversed != is_detected<reversed_base, It>;
      detail::for_each_origin<is_reversed>(at.base(), visit);
    } else if constexpr (!is_generated<It> && (is_queued || !is_linear<It>)) {
      visit(origin(space, {}));
    }
  }
}

template <class It>
constexpr bool shows_container();

template <template <class...> class Tuple, class... Its>
constexpr bool any_shows_container(const Tuple<Its...>* /*type*/) {
  return (shows_container<Its>() || ...);
}

/// Whether `for_each_origin` finds an iterator of one of our containers or views.
template <class It>
constexpr bool shows_container() {
  if constexpr (!is_iterator<It> || is_detected<carried_queue_of, It>) {
    return is_iterator<It>;
  } else if constexpr (is_detected<parts_type, It>) {
    return detail::any_shows_container(static_cast<parts_type<It>*>(nullptr));
  } else if constexpr (is_detected<base_of, It>) {
    return shows_container<remove_cvref_t<base_of<It>>>();
  } else {
    return false;
  }
}

/// Anything but an iterator has no operands.
template <class It, class Visit>
void gpucontainers_for_each_operand(const It& at, const Visit& visit) {
  detail::for_each_origin(
      at, [&](const origin& found) { gpucontainers_for_each_operand(found, visit); });
}

/// As a value, such as that of a fill.
template <class T, class Visit>
void gpucontainers_for_each_operand(const device_reference<T>& element, const Visit& visit) {
  gpucontainers_for_each_operand(
      detail::only_read(detail::device_origin((&element).get(), gpucontainers_queue_of(element))),
      visit);
}

template <class T, class Visit>
void gpucontainers_for_each_operand(const element_proxy<T>& element, const Visit& visit) {
  gpucontainers_for_each_operand(static_cast<const device_reference<T>&>(element), visit);
}

/// The queue on which to read `at` when nothing else names one.
template <class It>
queue first_queue(const It& at) {
  origin first;
  detail::for_each_origin(at, [&](const origin& found) {
    if (!first.is_queued()) first = found;
  });
  return first.on.waiting_in_scope();
}

/// Whether a `stream_scope` lets a call leave its work on these queued: they are function objects,
/// values, or iterators with no memory under them but that of the containers that it takes.
template <class... Operands>
bool stays_in_scope(const Operands&... operands) {
  if (this_thread().scope == nullptr) return false;
  const int device = backend::current_device();
  bool stays = true;
  [[maybe_unused]] const auto check = [&](const auto& operand) {
    using It = remove_cvref_t<decltype(operand)>;
    if constexpr (is_iterator<It>) {
      if constexpr (is_generated<It> || iterator_space<It> == memory_space::device) {
        detail::for_each_origin(operand, [&](const origin& found) {
          stays = stays && found.space == memory_space::device && found.on.device == device &&
                  found.on.is_taken_by_scope();
        });
      } else {
        stays = false;
      }
    }
  };
  (check(operands), ...);
  return stays;
}

template <class It>
using functor_of = decltype(std::declval<const It&>().functor());

template <class It>
constexpr bool shows_all_it_reads();

template <template <class...> class Tuple, class... Its>
constexpr bool all_show_what_they_read(const Tuple<Its...>* /*type*/) {
  return (shows_all_it_reads<Its>() && ...);
}

/// Whether `for_each_origin` is sure to find everything. A view of the standard's, a function
/// object with room for a pointer, or an iterator of the user's own can read anything.
template <class It>
constexpr bool shows_all_it_reads() {
  using plain = typename layout_of<It>::plain_iterator;
  if constexpr (is_linear<It>) {
    return true;
  } else if constexpr (!std::is_same_v<plain, It>) {
    return shows_all_it_reads<plain>();
  } else if constexpr (is_detected<source_of, It>) {
    return shows_all_it_reads<source_of<It>>();
  } else if constexpr (is_detected<zipped_of, It>) {
    return detail::all_show_what_they_read(static_cast<remove_cvref_t<zipped_of<It>>*>(nullptr));
  } else if constexpr (is_detected<functor_of, It>) {
    return sizeof(functor_of<It>) < sizeof(void*) &&
           shows_all_it_reads<remove_cvref_t<base_of<It>>>();
  } else if constexpr (is_generated<It> && is_detected<base_of, It>) {
    // Thrust's counting and constant iterators are built on a number.
    return std::is_arithmetic_v<remove_cvref_t<base_of<It>>>;
  } else {
    return false;
  }
}

/// Whether reading through `at` might touch `[begin, end]`. The end counts because that is where a
/// reverse iterator starts.
template <class It>
bool may_read(const It& at, const void* begin, const void* end) {
  bool overlaps = !shows_all_it_reads<It>();
  detail::for_each_origin(at, [&](const origin& found) {
    const auto address = reinterpret_cast<std::uintptr_t>(found.address);
    overlaps = overlaps || address == 0 ||
               (reinterpret_cast<std::uintptr_t>(begin) <= address &&
                address <= reinterpret_cast<std::uintptr_t>(end));
  });
  return overlaps;
}

/// Whether any memory that can be seen under `at` starts in `[begin, end)`.
template <class It>
bool starts_among(const It& at, const void* begin, const void* end) {
  bool is_inside = false;
  detail::for_each_origin(at, [&](const origin& found) {
    const auto address = reinterpret_cast<std::uintptr_t>(found.inside());
    is_inside = is_inside || (reinterpret_cast<std::uintptr_t>(begin) <= address &&
                              address < reinterpret_cast<std::uintptr_t>(end));
  });
  return is_inside;
}

/// Whether any memory that can be seen under `a` starts where some under `b` does.
template <class A, class B>
bool share_a_start(const A& a, const B& b) {
  bool is_shared = false;
  detail::for_each_origin(b, [&](const origin& found) {
    const char* const start = found.inside();
    is_shared =
        is_shared || (found.address != nullptr && detail::starts_among(a, start, start + 1));
  });
  return is_shared;
}

/// Whether any memory that can be seen under `a` may be of one allocation with some under `b`.
template <class A, class B>
bool may_share_allocation(const A& a, const B& b) {
  bool is_shared = false;
  detail::for_each_origin(a, [&](const origin& one) {
    detail::for_each_origin(b, [&](const origin& other) {
      if (is_shared || one.address == nullptr || other.address == nullptr) return;
      // Asking about pageable memory would start CUDA, which knows nothing of it.
      is_shared = (!one.is_queued() && !other.is_queued()) ||
                  backend::may_share_allocation(one.inside(), other.inside());
    });
  });
  return is_shared;
}

/// Throws unless a kernel on the current device can use all that is under `ranges`.
template <class... Its>
void check_reach_of(const Its&... ranges) {
  const auto check = [](const origin& found) {
    if (found.is_queued()) check_reach(found.address);
  };
  (detail::for_each_origin(ranges, check), ...);
}

/// Waits until the CPU may touch what is under `ranges`, as part of a call on `on`.
template <class... Its>
void wait_for_operands(const queue& on, const Its&... ranges) {
  if (on.is_ordered) on.wait();
  const auto wait = [](const origin& found) {
    found.on.wait();
    if (found.is_used_by_cpu) pending_work::wait_for(found);
    if (found.space != memory_space::managed) return;
    note_managed_memory_on(found.on.stream().device());
    wait_for_managed_access();
  };
  (gpucontainers_for_each_operand(ranges, wait), ...);
}

GPUCONTAINERS_DETAIL_END
