// Sources whose length may be known only to the device.
#pragma once

#include <gpucontainers/detail/core/copies/operands.hpp>
#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/kernels/faults.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// What only the device knows of a source: a bounded vector's state, or a scalar's fault.
struct source_state {
  const bounded_state* bounded = nullptr;
  std::size_t capacity = 0;
  const fault_bytes* scalar = nullptr;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t limit(
      std::size_t count) const noexcept {
    const std::size_t own = bounded != nullptr ? bounded->count(capacity) : count;
    return own < count ? own : count;
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE fault loss() const noexcept {
    if (bounded != nullptr) return bounded->loss(capacity);
    return scalar != nullptr ? scalar->get() : fault{};
  }
};

/// A number of elements: `most`, or less if one of the bounded vectors among its sources is
/// shorter.
template <int Sources = 0>
struct device_count {
  std::size_t most = 0;
  source_state sources[static_cast<std::size_t>(Sources != 0 ? Sources : 1)] = {};

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t get() const noexcept {
    std::size_t count = most;
    for (int k = 0; k < Sources; ++k) count = sources[k].limit(count);
    return count;
  }
  /// The fault that a result inherits.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE fault loss() const noexcept {
    fault found{};
    for (int k = 0; k < Sources; ++k) found = found.or_else(sources[k].loss());
    return found;
  }
};

/// The shorter of the two.
template <int A, int B>
device_count<A + B> operator&(const device_count<A>& a, const device_count<B>& b) noexcept {
  device_count<A + B> both{(std::min)(a.most, b.most)};
  std::copy_n(b.sources, B, std::copy_n(a.sources, A, both.sources));
  return both;
}

// The views of bounded vectors and of scalars answer these by argument-dependent look-up.
template <class Range>
using bounded_view_of = decltype(gpucontainers_state_of(std::declval<Range&>()));

template <class Range>
using bounded_vector_of = bounded_view_of<view_of<Range>>;

/// A bounded vector or its view.
template <class Range>
inline constexpr bool has_bounded_state =
    is_detected<bounded_view_of, Range> || is_detected<bounded_vector_of, Range>;

/// A zip with such a range in it answers this.
template <class Range>
using zipped_count_of = decltype(gpucontainers_zipped_count(std::declval<Range&>()));

/// Whether only the device knows the range's size.
template <class Range>
inline constexpr bool is_bounded = has_bounded_state<Range> || is_detected<zipped_count_of, Range>;

template <class Range>
using scalar_slot_of = decltype(gpucontainers_fault_of(std::declval<Range&>()));
template <class Range>
inline constexpr bool is_scalar_view = is_detected<scalar_slot_of, Range>;

/// A zip with scalars in it and nothing bounded answers this, with their faults and its length.
template <class Range>
using zipped_scalars_of = decltype(gpucontainers_zipped_scalars(std::declval<Range&>()));
template <class Range>
inline constexpr bool has_scalars = is_scalar_view<Range> || is_detected<zipped_scalars_of, Range>;

template <class Range>
auto count_of_one(Range& range) {
  if constexpr (has_bounded_state<Range>) {
    const auto view = detail::as_view(range);
    return device_count<1>{view.capacity(), {{gpucontainers_state_of(view), view.capacity()}}};
  } else if constexpr (is_bounded<Range>) {
    return gpucontainers_zipped_count(range);
  } else if constexpr (is_scalar_view<Range>) {
    return device_count<1>{1, {{nullptr, 0, gpucontainers_fault_of(range)}}};
  } else if constexpr (has_scalars<Range>) {
    return gpucontainers_zipped_scalars(range);
  } else if constexpr (is_endless<Range>) {
    return device_count<>{~std::size_t{0}};
  } else {
    return device_count<>{detail::length_of(range)};
  }
}

/// The length of sources that are read side by side. Those that the host knows must be equal, and
/// beside a bounded vector the shorter one counts. Never waits.
template <class... Ranges>
auto count_of(Ranges&... ranges) {
  std::optional<std::size_t> known;
  const auto checked = [&](auto& range) {
    using Range = std::remove_reference_t<decltype(range)>;
    const auto count = detail::count_of_one(range);
    if constexpr (!is_bounded<Range> && !is_endless<Range>) {
      detail::check_side_by_side(known.value_or(count.most), count.most);
      known = count.most;
    }
    return count;
  };
  // In the order of the arguments, which the message follows.
  const std::tuple each{checked(ranges)...};
  return std::apply([](const auto&... counts) { return (counts & ...); }, each);
}

template <class... Ranges>
using count_for = decltype(detail::count_of(std::declval<Ranges&>()...));

GPUCONTAINERS_DETAIL_END
