// Giving a scalar the fault of its sources, or none, when `copy`, `fill` or `transform` writes it.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class Count>
struct pass_fault_on {
  fault_bytes* to;
  Count from;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    to->set(from.loss());
  }
};

template <class Range>
auto scalars_in([[maybe_unused]] Range& range) {
  if constexpr (has_scalars<Range>) {
    return detail::count_of_one(range);
  } else {
    return device_count<>{1};
  }
}

/// Follows a call on `on` that wrote `to` from those sources. A bounded one has thrown its
/// fault already, when that call fetched its size.
template <class To, class... From>
void inherit_fault([[maybe_unused]] const bound_stream& on, [[maybe_unused]] To& to,
                   [[maybe_unused]] From&... from) {
  if constexpr (is_scalar_view<To>) {
    const auto given = (device_count<>{1} & ... & detail::scalars_in(from));
    const fault_bytes* first = nullptr;
    for (const source_state& each : given.sources) first = first != nullptr ? first : each.scalar;
    fault_bytes* const kept = gpucontainers_fault_of(to);
    if (kept == nullptr) return;
    const auto pass_on = [&] {
      if (first == nullptr) return backend::set_words(kept, 0, 1, sizeof *kept, on.handle);
      if constexpr (has_kernels) {
        // A copy may cross between GPUs that cannot reach each other.
        if (unreachable_owner(kept) == unknown_device && unreachable_owner(first) == unknown_device)
          return detail::for_each_index(
              on, 1, pass_fault_on<remove_cvref_t<decltype(given)>>{kept, given});
      }
      if (kept != first) backend::copy(kept, first, sizeof *kept, on.handle);
    };
    detail::run_call(on, pass_on, detail::first_of(to),
                     detail::only_read(detail::first_of(from))...);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
