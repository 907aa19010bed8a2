// Moving device elements to a place that overlaps their old one.
#pragma once

#include <gpucontainers/detail/memory/scratch.hpp>

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// Queues the move of `count` elements from `from` to `to`. `relocate(to, from, count)` does that
/// for ranges that do not overlap. At most one chunk of scratch memory is used, however long the
/// range. `clear_the_way` runs once that is allocated, before anything moves.
template <class T, class Relocate, class Clear>
void shift(const bound_stream& on, T* to, T* from, std::size_t count, const Relocate& relocate,
           const Clear& clear_the_way) {
  const auto distance = static_cast<std::size_t>(to > from ? to - from : from - to);
  const std::size_t chunk =
      (std::min)(count, std::max<std::size_t>(threshold::shift_bytes / sizeof(T), 1));
  // Steps as long as the distance never overlap, and win unless they are many more.
  const bool is_direct = 2 * distance >= chunk;
  const device_scratch<T> spare(on, is_direct ? 0 : chunk);
  clear_the_way();
  detail::for_each_chunk(count, is_direct ? distance : chunk,
                         [&](std::size_t done, std::size_t length) {
                           const std::size_t offset = to < from ? done : count - done - length;
                           if (is_direct) return relocate(to + offset, from + offset, length);
                           relocate(spare.get(), from + offset, length);
                           relocate(to + offset, spare.get(), length);
                         });
}

GPUCONTAINERS_DETAIL_END
