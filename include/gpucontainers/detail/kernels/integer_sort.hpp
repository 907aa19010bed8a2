// A stable sort of integer keys, over only the bits that vary. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/cub_call.hpp>
#include <gpucontainers/detail/kernels/reduce_kernel.hpp>
#include <gpucontainers/detail/kernels/thrust/radix_sort.hpp>
#include <gpucontainers/detail/kernels/tile_sort.hpp>

#include <cstddef>
#include <cuda/std/bit>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// The reduction that finds the bits in which keys differ.
template <class Key>
struct varying_bits {
  using result_type = std::make_unsigned_t<Key>;
  using storage_type = partial_storage<result_type>;
  static constexpr std::size_t read_bytes = sizeof(Key);

  const Key* keys;

  [[nodiscard]] __device__ result_type read(std::size_t i) const {
    return static_cast<result_type>(keys[i] ^ keys[0]);
  }
  __device__ static result_type combine(result_type a, result_type b) {
    return static_cast<result_type>(a | b);
  }
  __device__ static result_type finish(result_type all) { return all; }
};

/// Sorts by the bits from `begin` up to `end`. Nothing is written to the caller's ranges before all
/// the scratch memory is there.
template <bool IsDescending, class Key, class Value>
void sort_by_radix(const queue& on, Key* keys, Value* values, std::size_t count, int begin,
                   int end) {
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  const device_scratch<Key> spare_keys(on, count);
  const device_scratch<Value> spare_values(on, has_values ? count : 0);
  cub::DoubleBuffer<Key> key_sides(keys, spare_keys.get());
  cub::DoubleBuffer<Value> value_sides(values, spare_values.get());
  const auto sort = [&](void* scratch, std::size_t& bytes) {
    using cub_sort = cub_radix_sort<Key>;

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
  cub_scratch(on, sort).run(sort);
  if (key_sides.Current() != keys) {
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
    auto varying = static_cast<std::make_unsigned_t<Key>>(-1);
    if constexpr (sizeof(Key) > 1) {
      const std::size_t value_bytes = std::is_same_v<Value, no_values> ? 0 : sizeof(Value);
      const bool pays = count * (sizeof(Key) + value_bytes) > threshold::surveyed_sort_bytes;
      if (pays && !on.is_ordered) varying = reduce_to_host(on, count, varying_bits<Key>{keys});
    }
    if (varying == 0) return;
    sort_by_radix<IsDescending>(on, keys, values, count, cuda::std::countr_zero(varying),
                                static_cast<int>(cuda::std::bit_width(varying)));
  });
}

GPUCONTAINERS_DETAIL_END
