// Sizes and values for the Thrust calls that the library runs itself.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"
#include "support/thrust_peer.hpp"

namespace test {

/// Around each count at which a served call changes its way, and a few random ones.
inline std::vector<std::ptrdiff_t> served_counts(unsigned seed) {
  const auto processors = static_cast<std::size_t>(
      gc::detail::backend::device_attribute(cudaDevAttrMultiProcessorCount, 0));
  constexpr std::size_t block = threshold::elements_per_reducing_block;
  constexpr std::size_t keyed_tile =
      std::size_t{gc::detail::threads_per_block} *
      threshold::scanned_per_thread(gc::detail::keyed_element_bytes<int, int>);
  std::vector<std::size_t> counts = counts_around<char>(
      {1, gc::detail::threads_per_block, threshold::one_block_reduced_elements,
       threshold::sort_tile_keys, 8 * threshold::sort_tile_keys, threshold::tile_sorted_keys<4>,
       processors * block, 8 * processors * block, 16 * processors * block,
       8 * threshold::filling_threads, keyed_tile});
  std::mt19937 engine(seed);
  for (unsigned power = 6; power <= 24; power += 3) counts.push_back(engine() % (1U << power));
  if (is_under_compute_sanitizer()) counts.resize(19);
  return {counts.begin(), counts.end()};
}

/// `lowest` plus `step` times a number below `choices`; any bits at all if that is zero.
template <class T>
struct drawn {
  unsigned long long choices;
  long long lowest = 0;
  unsigned long long step = 1;
  unsigned seed = 0;

  __host__ __device__ T operator()(std::size_t index) const {
    index = (index + 1 + (std::size_t{seed} << 40U)) * 0x9e3779b97f4a7c15U;
    index = (index ^ (index >> 29U)) * 0xbf58476d1ce4e5b9U;
    index ^= index >> 32U;
    if (choices != 0) index %= choices;
    return static_cast<T>(
        static_cast<long long>(static_cast<unsigned long long>(lowest) + index * step));
  }
};

template <class T>
gc::device_vector<T> draw(std::ptrdiff_t count, drawn<T> values) {
  gc::device_vector<T> result(static_cast<std::size_t>(count), gc::no_init);
  thrust::tabulate(result.begin(), result.end(), values);
  return result;
}

/// How often the library waited during `work`. Thrust's own waits are not counted.
template <class Work>
std::size_t library_waits_in(const Work& work) {
  const gc::activity before = gc::thread_activity();
  static_cast<void>(work());
  const gc::activity counts = gc::thread_activity() - before;
  return counts.waits - counts.waits_in_thrust;
}

struct is_above {
  int limit;

  __host__ __device__ bool operator()(int value) const { return value > limit; }
};

struct opted_in {
  int value;

  __host__ __device__ bool operator==(const opted_in& other) const { return value == other.value; }
};

}  // namespace test

template <>
struct gpucontainers::is_device_comparable<test::opted_in> : std::true_type {};
