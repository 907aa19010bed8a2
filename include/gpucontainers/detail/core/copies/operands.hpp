// What `copy`, `fill` and `transform` share: checking their ranges and choosing a stream.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_operands.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class... Ranges>
using if_ranges = require_per_compiler<(is_range<Ranges> && ...)>;

/// Beside a range, a source may have no end.
template <class... Sources>
using if_sources = require_per_compiler<((is_range<Sources> || is_endless<Sources>)&&...) &&
                                        (is_range<Sources> || ...)>;

template <class It>
constexpr void check_writable() {
  using reference = reference_of<It>;
  static_assert(!std::is_const_v<std::remove_reference_t<reference>> &&
                    !std::is_same_v<reference, device_reference<const value_type_of<It>>>,
                "gpucontainers: the destination is const; pass a range that can be written");
}

template <class Range>
inline constexpr bool has_shape = rank_of<iterator_of<Range>> != 1;

inline void check_same_length(std::size_t source, std::size_t destination) {
  if (source == destination) return;
  throw_error<std::invalid_argument>("the source has %zu elements but the destination has %zu",
                                     source, destination);
}

/// The common length of a source and a destination. If both have shapes, those must be equal.
template <class From, class To>
std::size_t matching_length(From&& from, To& to) {
  const std::size_t count = detail::length_of(from);
  if constexpr (has_shape<From> && has_shape<To>) {
    if (detail::is_whole_grid(detail::first_of(from), count) &&
        detail::is_whole_grid(detail::first_of(to), detail::length_of(to)) &&
        !detail::have_same_extents(detail::first_of(from), detail::first_of(to))) {
      const auto a = detail::first_of(from).source().shape;
      const auto b = detail::first_of(to).source().shape;
      if constexpr (rank_of<iterator_of<From>> == 2 && rank_of<iterator_of<To>> == 2) {
        detail::throw_error<std::invalid_argument>(
            "the source is %zu x %zu but the destination is %zu x %zu", a.extent[1], a.extent[2],
            b.extent[1], b.extent[2]);
      }
      detail::throw_error<std::invalid_argument>(
          "the source is %zu x %zu x %zu but the destination is %zu x %zu x %zu", a.extent[0],
          a.extent[1], a.extent[2], b.extent[0], b.extent[1], b.extent[2]);
    }
  }
  detail::check_same_length(count, detail::length_of(to));
  return count;
}

/// Where a call without a stream goes: the destination's stream. Pageable memory has none, so the
/// call blocks, on the first source's stream.
template <class To, class... From>
bound_stream stream_for(const To& to, const From&... from) {
  const operands_of written(to);
  if (const operand* const first = written.first_queued()) {
    const bound_stream own(first->on);
    if (this_thread().scope == nullptr) return own;
    const device_guard guard(own.device);
    return detail::stays_in_scope(to, from...) ? own.in_scope() : own.waiting_in_scope();
  }
  const operands_of read(from...);
  const operand* const first = read.first_queued();
  bound_stream blocking = first != nullptr ? bound_stream(first->on) : bound_stream();
  blocking.is_ordered = false;
  return blocking.waiting_in_scope();
}

GPUCONTAINERS_DETAIL_END
