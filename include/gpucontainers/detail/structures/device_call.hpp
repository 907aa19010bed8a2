// What the calls whose results stay on the device share: an optional stream, and reading sources.
#pragma once

#include <gpucontainers/detail/core/checked_arguments.hpp>
#include <gpucontainers/detail/grid/transform_range.hpp>
#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>

#include <optional>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

using named_stream = std::optional<bound_stream>;

template <class T>
constexpr void check_total() {
  static_assert(std::is_default_constructible_v<T>,
                "gpucontainers: a total needs a default constructor, whose value is never used");
}

template <class Call, class... Args>
using run_of = decltype(Call::run(named_stream(), std::declval<Args&>()...));

template <class Call, class... Args>
using demand_of = decltype(Call::demand(std::declval<Args&>()...));

/// Calls `Call::run(named stream, arguments...)`, with or without a stream in front. If no such
/// call can be made, `Call::explain` says what can. `Call::demand(arguments...)`, which is only
/// declared, may return a `takes_elements` or a `takes_two` that must hold.
template <class Call>
struct with_optional_stream {
  const char* name;

  template <class First, class... Rest, require<!is_stream<First>> = 0, class = this_build>
  void operator()(First&& first, Rest&&... rest) const {
    run(named_stream(), first, rest...);
  }
  template <class... Args, class = this_build>
  void operator()(stream_ref stream, Args&&... args) const {
    run(bound_stream::ordered_on(stream), args...);
  }

 private:
  template <class... Args>
  static constexpr bool meets_demand() {
    if constexpr (is_detected<demand_of, Call, Args...>)
      return demand_of<Call, Args...>::value;
    else
      return true;
  }

  template <class... Args, class = this_build>
  void run([[maybe_unused]] const named_stream& named, [[maybe_unused]] Args&... args) const {
    if constexpr (!is_detected<run_of, Call, Args...>) {
      Call::template explain<is_detected<run_of, Call, Args...>>();
    } else if constexpr (meets_demand<Args...>()) {
      const named_call call(name);
      [[maybe_unused]] const checked_arguments views(args...);
      Call::run(named, args...);
    } else {
      demand_of<Call, Args...>::explain();
    }
  }
};

inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Calls `work(stream, iterators that a kernel can read...)` as one call that writes under `to`.
/// `most` elements of each pageable source are uploaded first.
template <bool MayWriteSources = false, class To, class Work, class... From>
void run_over_sources(const named_stream& named, const To& to, std::size_t most, const Work& work,
                      const From&... from) {
  const bound_stream on = named ? *named : detail::stream_for(to, from...);
  (detail::refuse_long_upload<value_type_of<From>, From>(most), ...);
  const auto with_sources = [&] {
    detail::check_reach_of(to, from...);
    detail::with_kernel_sources(
        on, most, [&](const auto&... ready) { work(on, ready...); }, from...);
  };
  detail::run_call(on, with_sources, to, accessed<From>{from, MayWriteSources}...);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
