// Searching a sorted range, for one value or for many. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/kernels/result_slot.hpp>
#include <gpucontainers/detail/kernels/warp.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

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
    std::size_t found = detail::bisect_by<warp>(count, [&](std::size_t i) {
      return detail::with_element(first, i, [&](auto& element) {
        return detail::precedes_bound<Wanted>(less, element, needle);
      });
    });
    if constexpr (Wanted == bound::presence) {
      const auto is_same = [&](auto& element) { return !less(needle, element); };
      found = found != count && detail::with_element(first, found, is_same) ? 1 : 0;
    }
    if (lane == 0) *result = found;
  }
};

/// The position of the bound, or whether the value is there. Waits for the stream.
template <bound Wanted, class It, class Needle, class Less>
std::size_t bound_to_host(const bound_stream& on, const It& first, std::size_t count,
                          const Needle& needle, const Less& less) {
  result_slot<std::size_t> slot(on);
  detail::for_each_index<1>(
      on, warp::size,
      single_search<Wanted, It, Needle, Less>{first, count, needle, less, slot.get()});
  return slot.read();
}

inline constexpr unsigned needles_per_thread = 4;

/// Where all of a block's needles lie between its first and its last, as rising ones do, it finds
/// the bounds of those two. If the part between is short, it searches that in shared memory, a
/// piece at a time. `Key` is the type that an element and a needle are compared as.
template <bound Wanted, class Key, class T, class Needles, class To>
__global__ void __launch_bounds__(threads_per_block)
    narrowed_search_kernel(const T* elements, unsigned count, Needles needles,
                           std::size_t needle_count, To to) {
  constexpr unsigned tile = needles_per_thread * threads_per_block;
  static constexpr unsigned piece = 4 * threshold::kibibyte / (sizeof(T) < 4 ? 4 : sizeof(T));
  __shared__ T shared[piece];
  __shared__ unsigned ends[2];
  const auto less = [](const auto& a, const auto& b) {
    return static_cast<Key>(a) < static_cast<Key>(b);
  };
  const auto precedes = [&](Key needle) {
    return [&less, needle](const T& element) {
      return detail::precedes_bound<Wanted>(less, element, needle);
    };
  };
  const auto needle_at = [&](std::size_t i) {
    return static_cast<Key>(detail::value_at(needles, (::min)(i, needle_count - 1)));
  };

  const std::size_t start = std::size_t{blockIdx.x} * tile;
  const Key lowest = needle_at(start);
  const Key highest = needle_at(start + tile - 1);
  Key own[needles_per_thread];
  bool are_between = true;
  for (unsigned k = 0; k < needles_per_thread; ++k) {
    own[k] = needle_at(start + (k * threads_per_block + threadIdx.x));
    are_between = are_between && lowest <= own[k] && own[k] <= highest;
  }

  unsigned first = 0;
  unsigned length = count;
  // A sort leaves NaNs at the ends. They compare as no order would, so only a search that takes
  // Thrust's own steps is right wherever that is.
  bool has_nans = false;
  if constexpr (std::is_floating_point_v<T>) {
    has_nans = count != 0 && (isnan(elements[0]) || isnan(elements[count - 1]));
  }
  const bool is_narrowed = __syncthreads_and(are_between && !has_nans) != 0;
  if (is_narrowed) {
    if (const unsigned end = threadIdx.x / warp::size; end < 2) {
      const auto test = precedes(end == 0 ? lowest : highest);
      const std::size_t found =
          detail::partition_point_by<warp>(count, [&](std::size_t i) { return test(elements[i]); });
      if (warp::lane() == 0) ends[end] = static_cast<unsigned>(found);
    }
    __syncthreads();
    first = ends[0];
    length = (::max)(ends[1], first) - first;
  }

  unsigned passed[needles_per_thread] = {};
  if (is_narrowed && length <= threshold::streamed_search_bytes / sizeof(T)) {
    T loaded[piece / threads_per_block];
    const auto load = [&](unsigned from) {
#pragma unroll
      for (unsigned k = 0; k < piece / threads_per_block; ++k) {
        loaded[k] =
            elements[first + (::min)(from + k * threads_per_block + threadIdx.x, length - 1)];
      }
    };
    if (length != 0) load(0);
    for (unsigned done = 0; done < length; done += piece) {
      const unsigned size = (::min)(piece, length - done);
      __syncthreads();
#pragma unroll
      for (unsigned k = 0; k < piece / threads_per_block; ++k)
        shared[k * threads_per_block + threadIdx.x] = loaded[k];
      __syncthreads();
      // The next piece arrives while this one is searched.
      if (done + size < length) load(done + size);
#pragma unroll
      for (unsigned k = 0; k < needles_per_thread; ++k) {
        if (passed[k] != done) continue;
        passed[k] += precedes(own[k])(shared[size - 1])
                         ? size
                         : detail::count_preceding(shared, size - 1, precedes(own[k]));
      }
    }
  } else if (has_nans) {
#pragma unroll
    for (unsigned k = 0; k < needles_per_thread; ++k) {
      const auto test = [&](std::size_t i) { return precedes(own[k])(elements[i]); };
      passed[k] = static_cast<unsigned>(detail::bisect_by<one_lane>(count, test));
    }
  } else {
#pragma unroll
    for (unsigned k = 0; k < needles_per_thread; ++k)
      passed[k] = detail::count_preceding(elements + first, length, precedes(own[k]));
  }

  for (unsigned k = 0; k < needles_per_thread; ++k) {
    const std::size_t i = start + (k * threads_per_block + threadIdx.x);
    const unsigned found = first + passed[k];
    if (i >= needle_count) return;
    if constexpr (Wanted == bound::presence) {
      range_output<To>{to}.put(i, found != count && !less(own[k], elements[found]));
    } else {
      range_output<To>{to}.put(i, std::ptrdiff_t{found});
    }
  }
}

/// Queues the search of rising numbers for each of at least one needle.
template <bound Wanted, class Key, class T, class Needles, class To>
void search_for_each(const bound_stream& on, const T* elements, unsigned count,
                     const Needles& needles, std::size_t needle_count, const To& to) {
  detail::launch(on, narrowed_search_kernel<Wanted, Key, T, Needles, To>,
                 divide_up(needle_count, std::size_t{needles_per_thread} * threads_per_block),
                 elements, count, needles, needle_count, to);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
