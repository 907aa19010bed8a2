// Combining many values by halves. A chain would add each small term to one large total, and a
// floating-point sum would then lose accuracy in proportion to its length, not to the logarithm.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <algorithm>
#include <cstddef>
#include <new>

GPUCONTAINERS_DETAIL_BEGIN

/// How many reads a thread keeps in flight.
template <std::size_t ReadBytes>
inline constexpr unsigned reads_in_flight =
    static_cast<unsigned>(ReadBytes <= 2 ? 16 : std::clamp<std::size_t>(64 / ReadBytes, 1, 8));

/// How many unfinished halves a thread can keep within CUDA's default stack.
template <class Total>
inline constexpr unsigned pending_halves =
    static_cast<unsigned>(std::clamp<std::size_t>(512 / sizeof(Total), 1, 24));

/// The total of those `read(k)`, for `k` below `Count`, that `exists(k)`. The first does.
template <unsigned Count, class Total, class Exists, class Read, class Combine>
GPUCONTAINERS_DETAIL_KERNEL_CODE Total total_of_batch(const Exists& exists, const Read& read,
                                                      const Combine& combine) {
  Total values[Count];
  GPUCONTAINERS_DETAIL_UNROLL
  for (unsigned k = 0; k < Count; ++k) {
    if (k == 0 || exists(k)) values[k] = read(k);
  }
  GPUCONTAINERS_DETAIL_UNROLL
  for (unsigned width = 1; width < Count; width *= 2) {
    GPUCONTAINERS_DETAIL_UNROLL
    for (unsigned k = 0; k + width < Count; k += 2 * width) {
      if (exists(k + width)) values[k] = combine(values[k], values[k + width]);
    }
  }
  return values[0];
}

/// Combines `read(i)` for `i` and each `stride` further on below `count`, and reads each once.
/// Gives any value if there is none.
template <unsigned InFlight, class Total, class Read, class Combine>
GPUCONTAINERS_DETAIL_KERNEL_CODE Total reduce_in_thread(std::size_t i, std::size_t stride,
                                                        std::size_t count, const Read& read,
                                                        const Combine& combine) {
  // Batches are chained in registers, and so are those chains. Their totals then pair up as the
  // carries of a binary counter do, on a stack in local memory, which is slow but seldom touched.
  constexpr unsigned batches_in_chain = 4;
  constexpr unsigned batches_in_registers = 8 * batches_in_chain;
  alignas(Total) char room[pending_halves<Total> * sizeof(Total)];
  auto* const pending = reinterpret_cast<Total*>(room);
  unsigned height = 0;
  Total chain{};
  Total total{};
  for (unsigned batch = 0; i < count; ++batch) {
    const auto read_next = [&](unsigned k) { return read(i + k * stride); };
    const auto is_inside = [&](unsigned k) { return i + k * stride < count; };
    const auto always = [](unsigned /*k*/) { return true; };
    const Total next = InFlight == 1 || is_inside(InFlight - 1)
                           ? detail::total_of_batch<InFlight, Total>(always, read_next, combine)
                           : detail::total_of_batch<InFlight, Total>(is_inside, read_next, combine);
    chain = batch % batches_in_chain == 0 ? next : combine(chain, next);
    i += InFlight * stride;
    if ((batch + 1) % batches_in_chain != 0 && i < count) continue;
    total = batch % batches_in_registers < batches_in_chain ? chain : combine(total, chain);
    if ((batch + 1) % batches_in_registers != 0 || i >= count) continue;
    for (unsigned carries = batch / batches_in_registers;
         height != 0 && (carries % 2 != 0 || height == pending_halves<Total>); carries /= 2) {
      total = combine(pending[--height], total);
    }
    ::new (static_cast<void*>(pending + height++)) Total(total);
  }
  while (height != 0) total = combine(pending[--height], total);
  return total;
}

/// The total of `[first, last)`, which is not empty, on the host back end.
template <class Reduction>
auto total_by_halves(const Reduction& reduction, std::size_t first, std::size_t last)
    -> decltype(reduction.read(0)) {
  if (last - first == 1) return reduction.read(first);
  const std::size_t middle = first + (last - first) / 2;
  const auto lower = detail::total_by_halves(reduction, first, middle);
  return reduction.combine(lower, detail::total_by_halves(reduction, middle, last));
}

GPUCONTAINERS_DETAIL_END
