// Writing, sorting and erasing the rows of parallel columns.
#pragma once

#include <gpucontainers/detail/core/copies/write_on_device.hpp>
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
#include <memory>
#include <tuple>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class Row>
using first_of_cuda_tuple = decltype(cuda::std::get<0>(std::declval<const Row&>()));

/// Of a tuple or a pair, libcu++'s or the standard's.
template <std::size_t Index, class Row>
decltype(auto) member_of_row(const Row& row) {
  if constexpr (is_detected<first_of_cuda_tuple, Row>) {
    return cuda::std::get<Index>(row);
  } else {
    return std::get<Index>(row);
  }
}

/// Queues the writing of `count` rows, a column at a time. Tuples that are no zip's go through the
/// host.
template <class It, std::size_t... Index, class... Ts>
void write_rows(const bound_stream& on, const It& first, std::size_t count,
                std::index_sequence<Index...> /*indices*/, Ts*... to) {
  if constexpr (is_detected<zipped_of, It>) {
    static_assert(cuda::std::tuple_size<value_type_of<It>>::value == sizeof...(Ts),
                  "gpucontainers: a row takes a value for each column");
    (detail::write_on_device(on, to, cuda::std::get<Index>(first.get_iterator_tuple()), count,
                             constructing_writer<Ts>{}),
     ...);
  } else {
    const std::tuple<std::unique_ptr<bytes_of<Ts>[]>...> columns{new bytes_of<Ts>[count]...};
    detail::for_each_on_host(first, count, [&](std::size_t i, const auto& row) {
      (::new (static_cast<void*>(std::get<Index>(columns).get() + i))
           Ts(detail::argument_for<Ts>(detail::member_of_row<Index>(row))),
       ...);
    });
    (detail::upload(on, to, std::get<Index>(columns).get(), count * sizeof(Ts)), ...);
  }
}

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
