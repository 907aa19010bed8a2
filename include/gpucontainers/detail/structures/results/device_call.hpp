// What the calls whose results stay on the device share: an optional stream, and reading sources.
#pragma once

#include <gpucontainers/detail/grid/transform_range.hpp>
#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>

#include <optional>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

using named_queue = std::optional<queue>;

template <class T>
constexpr void check_total() {
  static_assert(std::is_default_constructible_v<T>,
                "gpucontainers: a total needs a default constructor, whose value is never used");
}

/// Calls `Call::run(named queue, arguments...)`, with or without a stream in front.
template <class Call>
struct with_optional_stream {
  template <class First, class... Rest, require<!is_stream<First>> = 0>
  auto operator()(First&& first, Rest&&... rest) const
      -> decltype(Call::run(named_queue(), first, rest...)) {
    Call::run(named_queue(), first, rest...);
  }
  template <class... Args>
  auto operator()(stream_ref stream, Args&&... args) const
      -> decltype(Call::run(named_queue(), args...)) {
    Call::run(queue::ordered_on(stream), args...);
  }
};

inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Calls `work(queue, iterators that a kernel can read...)` as one call that writes under `to`.
/// `most` elements of each pageable source are uploaded first.
template <bool MayWriteSources = false, class To, class Work, class... From>
void run_over_sources(const named_queue& named, const To& to, std::size_t most, const Work& work,
                      const From&... from) {
  const queue on = named ? *named : queue_for(to, from...);
  const auto with_sources = [&] {
    check_reach_of(to, from...);
    with_kernel_sources(
        on, most, [&](const auto&... ready) { work(on, ready...); }, from...);
  };
  run_call(on, with_sources, to, accessed<From>{from, MayWriteSources}...);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
