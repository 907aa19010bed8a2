// The stable sort of numbers that lie side by side, on CUB's radix sort. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/cub_call.hpp>
#include <gpucontainers/detail/kernels/sort/cub_radix_sort.hpp>
#include <gpucontainers/detail/kernels/sort/key_survey.hpp>
#include <gpucontainers/detail/kernels/sort/tile_sort.hpp>

#include <cstddef>
#include <cstdint>
#include <cuda/std/functional>
#include <optional>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Once keys are sorted by their bits from `cut` up, each finds its place in its run of equals by
/// counting the others.
template <class Order, class Key, class Value>
struct finish_runs {
  sort_side<Key, Value> from;
  sort_side<Key, Value> to;
  std::size_t count;
  int cut;

  __device__ void operator()(std::size_t i) const {
    const Key key = from.keys[i];
    const std::size_t place = i - to_pass<-1>(key, i, i) + to_pass<1>(key, i, count - 1 - i);
    to.keys[place] = key;
    if constexpr (has_values<Value>) to.values[place] = from.values[i];
  }

 private:
  /// How many of the `reach` keys on one side belong on the other.
  template <std::ptrdiff_t Step>
  [[nodiscard]] __device__ std::size_t to_pass(Key key, std::size_t i, std::size_t reach) const {
    const auto at = [&](std::size_t k) {
      return (from.keys + i)[Step * static_cast<std::ptrdiff_t>(k)];
    };
    const auto is_in_run = [&](std::size_t k) { return k <= reach && at(k) >> cut == key >> cut; };
    const auto misplaced = [&](std::size_t k) {
      return (Step < 0 ? Order()(key, at(k)) : Order()(at(k), key)) ? 1U : 0U;
    };
    constexpr std::size_t batch = 16;
    std::size_t found = 0;
    for (std::size_t k = 1; is_in_run(k); ++k) {
      found += misplaced(k);
      // The sample can miss a long run, whose loads must then not wait for each other.
      for (; k >= batch && is_in_run(k + batch); k += batch) {
#pragma unroll
        for (std::size_t step = 1; step <= batch; ++step) found += misplaced(k + step);
      }
    }
    return found;
  }
};

/// Nothing is written to the caller's ranges before all the scratch memory is there.
template <class Order, class Key, class Value>
void sort_by_radix(const bound_stream& on, Key* keys, Value* values, std::size_t count,
                   const radix_plan& plan) {
  const device_scratch<Key> spare_keys(on, count);
  const device_scratch<Value> spare_values(on, has_values<Value> ? count : 0);
  cub::DoubleBuffer<Key> key_sides(keys, spare_keys.get());
  cub::DoubleBuffer<Value> value_sides(values, spare_values.get());
  const int begin = plan.bits.begin;
  const int end = plan.bits.end;
  const auto sort_counting = [&](void* scratch, std::size_t& bytes, auto length) {
    using cub_sort = cub_radix_sort<Key>;
    if constexpr (has_values<Value> && Order::is_descending) {
      return cub_sort::SortPairsDescending(scratch, bytes, key_sides, value_sides, length, begin,
                                           end, on.handle);
    } else if constexpr (has_values<Value>) {
      return cub_sort::SortPairs(scratch, bytes, key_sides, value_sides, length, begin, end,
                                 on.handle);
    } else if constexpr (Order::is_descending) {
      return cub_sort::SortKeysDescending(scratch, bytes, key_sides, length, begin, end, on.handle);
    } else {
      return cub_sort::SortKeys(scratch, bytes, key_sides, length, begin, end, on.handle);
    }
  };
  const auto sort = [&](void* scratch, std::size_t& bytes) {
    if constexpr (has_values<Value> && sizeof(Key) == 4 && sizeof(Value) == 4) {
      if (threshold::short_offset_pairs <= count && count <= UINT32_MAX)
        return sort_counting(scratch, bytes, static_cast<std::uint32_t>(count));
    }
    return sort_counting(scratch, bytes, count);
  };
  cub_scratch(on, sort).run(sort);
  sort_side<Key, Value> sorted{key_sides.Current(), value_sides.Current()};
  if constexpr (is_long_integer<Key>) {
    if (plan.leaves_runs) {
      const sort_side<Key, Value> finished{key_sides.Alternate(), value_sides.Alternate()};
      detail::for_each_index<1>(on, count,
                                finish_runs<Order, Key, Value>{sorted, finished, count, begin});
      sorted = finished;
    }
  }
  if (sorted.keys == keys) return;
  backend::copy(keys, sorted.keys, count * sizeof(Key), on.handle);
  if (has_values<Value>) backend::copy(values, sorted.values, count * sizeof(Value), on.handle);
}

/// A step of a call on `on`. `bits` are those that may vary, if the caller knows. Only the host can
/// leave other passes out, so a stream-ordered call makes them all.
template <bool IsDescending, class Key, class Value>
void sort_numbers(const bound_stream& on, Key* keys, Value* values, std::size_t count,
                  std::optional<bit_range> bits = {}) {
  using order =
      key_order<Key, std::conditional_t<IsDescending, cuda::std::greater<>, cuda::std::less<>>>;
  if (count <= threshold::tile_sorted_keys<sizeof(Key)> &&
      detail::try_sort_by_tiles<IsDescending>(on, keys, values, count))
    return;
  const std::size_t element_bytes = sizeof(Key) + (has_values<Value> ? sizeof(Value) : 0);
  const radix_plan plan = on.is_ordered
                              ? radix_plan{bits.value_or(bit_range{0, 8 * sizeof(Key)})}
                              : detail::plan_radix_sort(on, keys, count, element_bytes, bits);
  if (plan.bits.width() != 0) detail::sort_by_radix<order>(on, keys, values, count, plan);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
