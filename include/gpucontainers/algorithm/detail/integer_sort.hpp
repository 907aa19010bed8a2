// A stable sort of integer keys, over only the bits that vary. Only for nvcc.
#pragma once

#include <gpucontainers/algorithm/detail/cub_call.hpp>
#include <gpucontainers/algorithm/detail/reduce_kernel.hpp>
#include <gpucontainers/algorithm/detail/thrust/radix_sort.hpp>
#include <gpucontainers/algorithm/detail/tile_sort.hpp>

#include <climits>
#include <cstddef>
#include <cuda/std/bit>
#include <type_traits>

namespace gpucontainers::detail {

/// The reduction that finds how far the keys lie apart.
template <class Key>
struct key_survey {
  using word = std::make_unsigned_t<Key>;
  struct result_type {
    Key lowest;
    Key highest;
    word varying;
  };
  using room_type = partial_room<result_type>;
  static constexpr std::size_t read_bytes = sizeof(Key);

  const Key* keys;

  [[nodiscard]] __device__ result_type read(std::size_t i) const {
    return {keys[i], keys[i], static_cast<word>(keys[i] ^ keys[0])};
  }
  __device__ static result_type combine(const result_type& a, const result_type& b) {
    return {b.lowest < a.lowest ? b.lowest : a.lowest,
            a.highest < b.highest ? b.highest : a.highest,
            static_cast<word>(a.varying | b.varying)};
  }
  __device__ static result_type finish(const result_type& all) { return all; }
};

/// Which bits of `key - offset` decide the order.
template <class Word>
struct sort_plan {
  int begin_bit = 0;
  int end_bit = sizeof(Word) * CHAR_BIT;
  Word offset = 0;

  [[nodiscard]] int passes() const noexcept { return (end_bit - begin_bit + 7) / 8; }
};

/// Waits for the stream. Keys on both sides of zero differ in every bit however close they are.
/// Taking the lowest off and adding it back costs a little more than one pass.
template <class Key, class Word = std::make_unsigned_t<Key>>
sort_plan<Word> plan_sort(const queue& on, const Key* keys, std::size_t count) {
  const auto [lowest, highest, varying] = reduce_to_host(on, count, key_survey<Key>{keys});
  if (varying == 0) return {0, 0, 0};
  const auto width = [](Word bits) { return static_cast<int>(cuda::std::bit_width(bits)); };
  const sort_plan<Word> as_they_are{cuda::std::countr_zero(varying), width(varying), 0};
  const sort_plan<Word> from_lowest{
      as_they_are.begin_bit,
      width(static_cast<Word>(static_cast<Word>(highest) - static_cast<Word>(lowest))),
      static_cast<Word>(lowest)};
  return from_lowest.passes() + 1 < as_they_are.passes() ? from_lowest : as_they_are;
}

template <class Key>
struct add_to_keys {
  const Key* from;
  Key* to;
  std::make_unsigned_t<Key> amount;

  __device__ void operator()(std::size_t i) const { to[i] = static_cast<Key>(from[i] + amount); }
};

/// Nothing is written to the caller's ranges before all the scratch memory is there.
template <bool IsDescending, class Key, class Value, class Word>
void sort_by_radix(const queue& on, Key* keys, Value* values, std::size_t count,
                   const sort_plan<Word>& plan) {
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  const device_scratch<Key> spare_keys(on, count);
  const device_scratch<Value> spare_values(on, has_values ? count : 0);
  cub::DoubleBuffer<Key> key_sides(keys, spare_keys.get());
  cub::DoubleBuffer<Value> value_sides(values, spare_values.get());
  const auto sort = [&](void* scratch, std::size_t& bytes) {
    using cub_sort = cub_radix_sort<Key>;
    const auto [begin, end, offset] = plan;
    if constexpr (has_values && IsDescending) {
      return cub_sort::SortPairsDescending(scratch, bytes, key_sides, value_sides, count, begin,
                                           end, on.handle);
    } else if constexpr (has_values) {
      return cub_sort::SortPairs(scratch, bytes, key_sides, value_sides, count, begin, end,
                                 on.handle);
    } else if constexpr (IsDescending) {
      return cub_sort::SortKeysDescending(scratch, bytes, key_sides, count, begin, end, on.handle);
    } else {
      return cub_sort::SortKeys(scratch, bytes, key_sides, count, begin, end, on.handle);
    }
  };
  cub_scratch scratch(on, sort);

  if (plan.offset != 0) {
    key_sides = {spare_keys.get(), keys};
    const auto back = static_cast<Word>(Word{} - plan.offset);
    for_each_index(on, count, add_to_keys<Key>{keys, spare_keys.get(), back});
  }
  scratch.run(sort);
  if (plan.offset != 0) {
    for_each_index(on, count, add_to_keys<Key>{key_sides.Current(), keys, plan.offset});
  } else if (key_sides.Current() != keys) {
    backend::copy(keys, key_sides.Current(), count * sizeof(Key), on.handle);
  }
  if (has_values && value_sides.Current() != values) {
    backend::copy(values, value_sides.Current(), count * sizeof(Value), on.handle);
  }
}

/// One call on `on`. Only the host can leave passes out, so a stream-ordered one makes them all.
template <bool IsDescending, class Key, class Value>
void sort_integers(const queue& on, Key* keys, Value* values, std::size_t count) {
  run_call(on, [&] {
    if (count < 2) return;
    if (count <= threshold::tile_sorted_keys) {
      return sort_by_tiles(on, keys, values, count, IsDescending);
    }
    sort_plan<std::make_unsigned_t<Key>> plan;
    if constexpr (sizeof(Key) > 1) {
      const std::size_t value_bytes = std::is_same_v<Value, no_values> ? 0 : sizeof(Value);
      const bool pays = count * (sizeof(Key) + value_bytes) > threshold::surveyed_sort_bytes;
      if (pays && !on.is_ordered) plan = plan_sort(on, keys, count);
    }
    if (plan.passes() != 0) sort_by_radix<IsDescending>(on, keys, values, count, plan);
  });
}

}  // namespace gpucontainers::detail
