// A destination that gets an element for each of a source's: a bounded vector, which takes the
// source's size, or any other range of that size.
#pragma once

#include <gpucontainers/detail/grid/staged_source.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>
#include <gpucontainers/detail/structures/results/bounded_output.hpp>

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

struct into_sized {
  template <bool Fits>
  static void explain() {
    static_assert(Fits,
                  "gpucontainers: write ([stream,] ranges..., to, ...) with whole containers or "
                  "views, and the function, start value or comparison last");
  }
};

/// For a call that cannot work in place.
template <class To, class... From>
void check_apart(const To& to, const From&... from) {
  if (!operands_of(from...).shares_a_block_with(operands_of(to))) return;
  throw_error<std::invalid_argument>(
      "a container cannot be both read and written by this call; use two, and swap them");
}

/// Throws unless `to` can take `count` elements of `from`, and lies apart from each or is the very
/// same range. Never waits.
template <class To, class Count, class... From>
void check_destination(To& to, const Count& count, From&... from) {
  check_writable<iterator_of<To>>();
  static_assert(is_kernel_readable<iterator_of<To>> && is_bytewise<range_value<To>>,
                "gpucontainers: the destination must hold trivially copyable elements, in memory "
                "that a kernel can reach");
  static_assert(has_bounded_state<To> || !(is_bounded<To> || ... || is_bounded<From>),
                "gpucontainers: only the device knows this size, so the destination must be one "
                "bounded container, its view or its column");
  const std::size_t room = detail::count_of(to).most;
  if (!has_bounded_state<To>) detail::check_same_length(count.most, room);
  const std::size_t written = (std::min)(room, count.most);
  if (written != 0)
    (detail::check_overlap(detail::first_of(from), detail::first_of(to), written), ...);
}

/// `run_over_sources`, for a destination that has passed `check_destination`.
template <class To, class Work, class... From>
void run_over_stable_sources(const named_stream& named, const To& to, std::size_t most,
                             const Work& work, const From&... from) {
  const bound_stream on = named ? *named : detail::stream_for(to, from...);
  detail::with_stable_sources(
      on, most, to,
      [&](const auto&... stable) { detail::run_over_sources(on, to, most, work, stable...); },
      from...);
}

template <class T, class Count>
struct scalar_range_output : range_output<T*> {
  fault_bytes* kept;
  Count sources;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void set_size(std::size_t /*count*/) const {
    if (kept != nullptr) kept->set(sources.loss());
  }
};

template <class To>
bounded_state* state_if_bounded([[maybe_unused]] To& to) {
  if constexpr (has_bounded_state<To>) {
    return gpucontainers_state_of(detail::as_view(to));
  } else {
    return nullptr;
  }
}

/// Where the faults of a call go that its destination has not caused by its size. A plain range has
/// no slot, so it borrows one that ends with the call.
class destination_faults {
 public:
  template <class To>
  destination_faults([[maybe_unused]] const bound_stream& on, To& to)
      : state_(detail::state_if_bounded(to)) {
    if constexpr (!has_bounded_state<To>) {
      // The call may be blocking, or in a scope, and not have finished when this ends.
      borrowed_ = fault_owner(on);
      borrowed_.end_in_order();
    }
  }

  struct sink {
    bounded_state* state;
    fault_slot* slot;

    GPUCONTAINERS_DETAIL_KERNEL_CODE void raise(const fault& found) const {
      (state != nullptr ? state->sink() : fault_sink{nullptr, slot}).raise(found);
    }
  };
  [[nodiscard]] sink get() const noexcept { return {state_, borrowed_.slot()}; }

 private:
  bounded_state* state_;
  fault_owner borrowed_;
};

/// What a kernel writes `to` through.
template <class To, class Count>
auto output_for(To& to, [[maybe_unused]] const Count& count) {
  if constexpr (has_bounded_state<To>) {
    return bounded_output(detail::as_view(to), count);
  } else if constexpr (is_scalar_view<To>) {
    return scalar_range_output<range_value<To>, Count>{
        {to.data().get()}, gpucontainers_fault_of(to), count};
  } else {
    return range_output<kernel_iterator<iterator_of<To>>>{detail::for_kernel(detail::first_of(to))};
  }
}

GPUCONTAINERS_DETAIL_END
