// Running a function over the elements of a range, on the device.
#pragma once

#include <gpucontainers/detail/algorithms/zip.hpp>
#include <gpucontainers/detail/core/iterators/unwrap.hpp>
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class It, class Function>
struct visit_element {
  It first;
  unpacking<Function> function;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    const It at = first + static_cast<difference_of<It>>(i);
    auto&& reference = *at;
    static_cast<void>(function(detail::unwrap(reference)));
  }
};

struct for_each_element_call {
  template <bool Fits>
  static void explain() {
    static_assert(Fits,
                  "gpucontainers: write for_each_element([stream,] range, f), with a whole "
                  "container, a view or gc::indices(n)");
  }

  template <class Range, class Function>
  static takes_elements<Function, Range> demand(Range&, const Function&);

  template <class Range, class Function, if_ranges<Range> = nullptr>
  static void run(const named_stream& named, Range& range, const Function& function) {
    static_assert(is_kernel_readable<iterator_of<Range>>,
                  "gpucontainers: for_each_element runs on the device, which cannot reach this "
                  "range; copy it to a device container");
    const auto count = detail::count_of(range);
    if (count.most == 0) return;
    const auto work = [&](const bound_stream& on, const auto& first) {
      const visit_element<remove_cvref_t<decltype(first)>, Function> body{first, {function}};
      if constexpr (is_bounded<Range>) {
        detail::for_each_below(on, count, body);
      } else {
        detail::for_each_index<1>(on, count.most, body);
      }
    };
    detail::run_over_sources(named, detail::first_of(range), count.most, work,
                             detail::first_of(range));
  }
};

}  // namespace detail

/// `for_each_element([stream,] range, f)` calls `f(element)` on the device, in any order, with a
/// plain reference. Over a `zip`, `f` takes the elements one by one or as a tuple.
///
/// With no stream it goes on the range's; `indices` has none, and blocks. It is ordered like `copy`
/// with the containers under the range, but not with those that `f` refers to. It needs nvcc or the
/// host back end, and throws `cuda_error`.
inline constexpr detail::with_optional_stream<detail::for_each_element_call> for_each_element{
    "gc::for_each_element"};

GPUCONTAINERS_NAMESPACE_END
