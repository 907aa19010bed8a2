// Sorting and erasing the rows of parallel columns. Only where there are kernels.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/core/thrust/unwrap.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/structures/columns/column_pointers.hpp>
#include <gpucontainers/detail/structures/sort_pairs.hpp>

#include <thrust/remove.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// One row of all the columns but the key. A read from a random place costs a whole sector, so
/// rows are packed side by side first, and each is then fetched once and not once for each column.
template <class... Ts>
struct row_layout {
  template <class T>
  static constexpr std::size_t words_for = divide_up(sizeof(T), 4);
  static constexpr std::size_t used_words = (words_for<Ts> + ...);
  static constexpr std::size_t words_in_load = used_words <= 2 ? 2 : 4;
  static constexpr std::size_t word_count = round_up(used_words, words_in_load);

  struct alignas(4 * words_in_load) row {
    std::uint32_t words[word_count];
  };
};

template <class Position, class... Ts>
struct row_mover {
  using layout = row_layout<Ts...>;

  column_pointers<Ts...> columns;
  typename layout::row* rows;
  Position* order;
  bool is_packing;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    is_packing ? pack(i, std::index_sequence_for<Ts...>())
               : unpack(i, std::index_sequence_for<Ts...>());
  }

 private:
  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void pack(std::size_t i,
                                             std::index_sequence<Index...> /*indices*/) const {
    typename layout::row row{};
    std::uint32_t* next = row.words;
    ((put(next, column_at<Index>(columns)[i]), next += layout::template words_for<Ts>), ...);
    rows[i] = row;
    order[i] = static_cast<Position>(i);
  }

  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void unpack(std::size_t i,
                                               std::index_sequence<Index...> /*indices*/) const {
    const typename layout::row row = rows[order[i]];
    const std::uint32_t* next = row.words;
    ((get(next, column_at<Index>(columns)[i]), next += layout::template words_for<Ts>), ...);
  }

  // Each goes through a local, so that the column is read or written at its own alignment.
  template <class T>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void put(std::uint32_t* words, const T& cell) {
    const auto value = reinterpret_cast<const bytes_of<T>&>(cell);
    std::memcpy(words, &value, sizeof(T));
  }
  template <class T>
  GPUCONTAINERS_DETAIL_KERNEL_CODE static void get(const std::uint32_t* words, T& cell) {
    bytes_of<T> value;
    std::memcpy(&value, words, sizeof(T));
    reinterpret_cast<bytes_of<T>&>(cell) = value;
  }
};

template <class Position, class Key, class Compare, class... Ts>
void sort_through_positions(const queue& on, Key* keys, std::size_t count, const Compare& compare,
                            Ts*... others) {
  const device_scratch<typename row_layout<Ts...>::row> rows(on, count);
  const device_scratch<Position> order(on, count);
  row_mover<Position, Ts...> mover{{{others}...}, rows.get(), order.get(), true};
  for_each_index<1>(on, count, mover);
  sort_pairs(on, keys, order.get(), count, compare);
  mover.is_packing = false;
  for_each_index<1>(on, count, mover);
}

/// Queues a stable sort of `keys` that takes the other columns along. No column is written before
/// all the scratch memory is there.
template <class Key, class Compare, class... Ts>
void sort_columns(const queue& on, Key* keys, std::size_t count, const Compare& compare,
                  Ts*... others) {
  if constexpr (sizeof...(Ts) == 0) {
    sort_keys(on, keys, count, compare);
  } else if constexpr (sizeof...(Ts) == 1 && ((sizeof(Ts) <= 8) && ...)) {
    sort_pairs(on, keys, others..., count, compare);
  } else if (count <= (std::numeric_limits<std::uint32_t>::max)()) {
    sort_through_positions<std::uint32_t>(on, keys, count, compare, others...);
  } else {
    sort_through_positions<std::uint64_t>(on, keys, count, compare, others...);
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

/// Moves the rows that do not match to the front, and returns how many. Waits for the stream.
template <class It, class Predicate>
std::size_t keep_rows(const queue& on, const It& first, const It& last, const Predicate& matches) {
  refuse_captured_read(on);
  const It kept = thrust::remove_if(policy_on<execution_policy>(on), first, last,
                                    row_test<Predicate>{{matches}});
  return static_cast<std::size_t>(kept - first);
}

GPUCONTAINERS_DETAIL_END
