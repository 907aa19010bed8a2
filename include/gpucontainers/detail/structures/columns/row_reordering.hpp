// Sorting and erasing the rows of parallel columns.
#pragma once

#include <gpucontainers/detail/core/iterators/unwrap.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/sort/carried_values.hpp>
#include <gpucontainers/detail/structures/sort_pairs.hpp>

#include <thrust/iterator/zip_iterator.h>

#if GPUCONTAINERS_DETAIL_HAS_KERNELS
#include <thrust/remove.h>
#endif

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Queues a stable sort of `keys` that takes the other columns along. No column is written before
/// all the scratch memory is there.
template <class Key, class Compare, class... Ts>
void sort_columns(const bound_stream& on, Key* keys, std::size_t count, const Compare& compare,
                  Ts*... others) {
  if constexpr (sizeof...(Ts) == 0) {
    detail::sort_keys(on, keys, count, compare);
  } else {
    const auto sort = [&](auto* along) { detail::sort_pairs(on, keys, along, count, compare); };
    if constexpr (sizeof...(Ts) == 1) {
      detail::carry_any_values<sizeof(std::uint64_t)>(on, others..., count, sort);
    } else {
      detail::carry_any_values<sizeof(std::uint64_t)>(
          on, thrust::make_zip_iterator(reinterpret_cast<bytes_of<Ts>*>(others)...), count, sort);
    }
  }
}

template <class Predicate>
struct row_test {
  unpacking<Predicate> matches;

  template <class Row>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(const Row& row) const {
    auto&& members = detail::unwrap(row);
    return static_cast<bool>(matches(members));
  }
};

#if GPUCONTAINERS_DETAIL_HAS_KERNELS
/// Moves the rows that do not match to the front, and returns how many. Waits for the stream.
template <class It, class Predicate>
std::size_t keep_rows(const bound_stream& on, const It& first, const It& last,
                      const Predicate& matches) {
  check_host_may_fetch(on);
  const It kept = thrust::remove_if(execution_policy(on.stream(), !on.is_ordered), first, last,
                                    row_test<Predicate>{{matches}});
  return static_cast<std::size_t>(kept - first);
}
#else
template <class... Args>
std::size_t keep_rows(const Args&...);
#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
