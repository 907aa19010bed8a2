// Searching a sorted range, for one value or for many. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/result_slot.hpp>
#include <gpucontainers/detail/kernels/warp.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// What `lower_bound`, `upper_bound` and `binary_search` look for.
enum class bound : std::uint8_t { lower, upper, presence };

template <bound Wanted, class Less, class Element, class Needle>
__device__ bool precedes_bound(Less& less, Element& element, const Needle& needle) {
  if constexpr (Wanted == bound::upper) {
    return !less(needle, element);
  } else {
    return static_cast<bool>(less(element, needle));
  }
}

/// One warp's search for one value.
template <bound Wanted, class It, class Needle, class Less>
struct single_search {
  It first;
  std::size_t count;
  Needle needle;
  mutable Less less;
  std::size_t* result;

  __device__ void operator()(std::size_t lane) const {
    std::size_t found = partition_point_by<warp>(count, [&](std::size_t i) {
      return with_element(
          first, i, [&](auto& element) { return precedes_bound<Wanted>(less, element, needle); });
    });
    if constexpr (Wanted == bound::presence) {
      const auto is_same = [&](auto& element) { return !less(needle, element); };
      found = found != count && with_element(first, found, is_same) ? 1 : 0;
    }
    if (lane == 0) *result = found;
  }
};

/// The position of the bound, or whether the value is there. Waits for the stream.
template <bound Wanted, class It, class Needle, class Less>
std::size_t bound_to_host(const queue& on, const It& first, std::size_t count, const Needle& needle,
                          const Less& less) {
  result_slot<std::size_t> slot(on);
  for_each_index<1>(
      on, warp::size,
      single_search<Wanted, It, Needle, Less>{first, count, needle, less, slot.get()});
  return slot.read();
}

inline constexpr unsigned needles_per_thread = 4;

/// Where all of a block's needles lie between its first and its last, as rising ones do, it
/// searches only between the bounds of those two, and in shared memory if that part fits. `Key` is
/// the type that an element and a needle are compared as.
template <bound Wanted, class Key, class T, class Needles, class To>
__global__ void __launch_bounds__(threads_per_block)
    narrowed_search_kernel(const T* elements, unsigned count, Needles needles,
                           std::size_t needle_count, To to) {
  constexpr unsigned tile = needles_per_thread * threads_per_block;
  constexpr unsigned shared_count = 16 * threshold::kibibyte / sizeof(T);
  __shared__ T shared[shared_count];
  __shared__ unsigned ends[2];
  const auto less = [](const auto& a, const auto& b) {
    return static_cast<Key>(a) < static_cast<Key>(b);
  };
  const auto needle_at = [&](std::size_t i) {
    return static_cast<Key>(value_at(needles, (::min)(i, needle_count - 1)));
  };

  const std::size_t start = std::size_t{blockIdx.x} * tile;
  const Key lowest = needle_at(start);
  const Key highest = needle_at(start + tile - 1);
  Key own[needles_per_thread];
  bool are_between = true;
  for (unsigned k = 0; k < needles_per_thread; ++k) {
    own[k] = needle_at(start + k * threads_per_block + threadIdx.x);
    are_between = are_between && lowest <= own[k] && own[k] <= highest;
  }

  unsigned skipped = 0;
  unsigned span = count;
  const T* part = elements;
  if (__syncthreads_and(are_between) != 0) {
    if (const unsigned end = threadIdx.x / warp::size; end < 2) {
      const std::size_t found = partition_point_by<warp>(count, [&](std::size_t i) {
        return precedes_bound<Wanted>(less, elements[i], end == 0 ? lowest : highest);
      });
      if (warp::lane() == 0) ends[end] = static_cast<unsigned>(found);
    }
    __syncthreads();
    skipped = ends[0];
    span = (::max)(ends[1], skipped) - skipped;
    part += skipped;
    if (span <= shared_count) {
      for (unsigned i = threadIdx.x; i < span; i += threads_per_block) shared[i] = part[i];
      part = shared;
      __syncthreads();
    }
  }

  unsigned passed[needles_per_thread] = {};
  for (; span != 0; span /= 2) {
    for (unsigned k = 0; k < needles_per_thread; ++k) {
      if (precedes_bound<Wanted>(less, part[passed[k] + span / 2], own[k]))
        passed[k] += span - span / 2;
    }
  }
  for (unsigned k = 0; k < needles_per_thread; ++k) {
    const std::size_t i = start + k * threads_per_block + threadIdx.x;
    const unsigned found = skipped + passed[k];
    if (i >= needle_count) return;
    if constexpr (Wanted == bound::presence) {
      *(to + static_cast<difference_of<To>>(i)) = found != count && !less(own[k], elements[found]);
    } else {
      *(to + static_cast<difference_of<To>>(i)) =
          argument_for<value_type_of<To>>(std::ptrdiff_t{found});
    }
  }
}

/// Queues the search of rising numbers for each of at least one needle.
template <bound Wanted, class Key, class T, class Needles, class To>
void search_for_each(const queue& on, const T* elements, unsigned count, const Needles& needles,
                     std::size_t needle_count, const To& to) {
  launch(on, narrowed_search_kernel<Wanted, Key, T, Needles, To>,
         divide_up(needle_count, std::size_t{needles_per_thread} * threads_per_block), elements,
         count, needles, needle_count, to);
}

GPUCONTAINERS_DETAIL_END
