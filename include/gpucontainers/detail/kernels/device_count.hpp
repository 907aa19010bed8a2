// Sources whose length may be known only to the device, and loops over them.
#pragma once

#include <gpucontainers/detail/core/copies/operands.hpp>
#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/kernels/overflow.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// What only the device knows of a source: a bounded vector's state, or a scalar's overflow.
struct source_state {
  const bounded_contents* bounded = nullptr;
  std::size_t capacity = 0;
  const overflow_slot* scalar = nullptr;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t limit(
      std::size_t count) const noexcept {
    return bounded != nullptr && bounded->size < count ? bounded->size : count;
  }
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE overflow loss() const noexcept {
    if (bounded != nullptr) return bounded->loss(capacity);
    return scalar != nullptr ? scalar->get() : overflow{};
  }
};

/// A number of elements: `most`, or less if one of up to two bounded vectors is shorter.
struct device_count {
  std::size_t most = 0;
  source_state first{};
  source_state second{};

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t get() const noexcept {
    return first.limit(second.limit(most));
  }
  /// The overflow that a result inherits.
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE overflow loss() const noexcept {
    return first.loss().or_else(second.loss());
  }
};

// The views of bounded vectors and of scalars answer these by argument-dependent look-up.
template <class Range>
using bounded_view_of = decltype(state_of(std::declval<Range&>()));

template <class Range>
using bounded_vector_of = bounded_view_of<view_of<Range>>;

template <class Range>
inline constexpr bool is_bounded =
    is_detected<bounded_view_of, Range> || is_detected<bounded_vector_of, Range>;

template <class Range>
using scalar_slot_of = decltype(overflow_slot_of(std::declval<Range&>()));
template <class Range>
inline constexpr bool is_scalar_view = is_detected<scalar_slot_of, Range>;

/// Never waits.
template <class Range>
device_count count_of(Range& range) {
  if constexpr (is_bounded<Range>) {
    const auto view = as_view(range);
    return {view.capacity(), {state_of(view), view.capacity()}};
  } else if constexpr (is_scalar_view<Range>) {
    return {1, {nullptr, 0, overflow_slot_of(range)}};
  } else {
    return {length_of(range)};
  }
}

/// Two lengths that the host knows must be equal. Beside a bounded vector the shorter one counts.
template <class A, class B>
device_count count_of(A& a, B& b) {
  if constexpr (!is_bounded<A> && !is_bounded<B>) common_length(a, b);
  const device_count left = count_of(a);
  const device_count right = count_of(b);
  return {(std::min)(left.most, right.most), left.first, right.first};
}

inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
template <class Body>
__global__ void __launch_bounds__(threads_per_block)
    for_each_below_kernel(device_count limit, Body body) {
  const std::size_t count = limit.get();
  const std::size_t stride = std::size_t{gridDim.x} * threads_per_block;
  for (std::size_t i = std::size_t{blockIdx.x} * threads_per_block + threadIdx.x; i < count;
       i += stride) {
    body(i);
  }
}
#endif

/// As `for_each_index`. Its time follows the count, not the most that it could be.
template <class Body>
void for_each_below(const queue& on, const device_count& count, const Body& body) {
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  if (count.most == 0) return;
  constexpr auto kernel = for_each_below_kernel<Body>;
  launch(on, kernel, resident_blocks(kernel, divide_up(count.most, threads_per_block)), count,
         body);
#else
  for_each_index(on, count.get(), body);
#endif
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
