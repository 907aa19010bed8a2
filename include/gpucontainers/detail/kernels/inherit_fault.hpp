// Giving a scalar the fault of its sources, or none, when `copy`, `fill` or `transform` writes it.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

struct pass_fault_on {
  fault_bytes* to;
  device_count<2> from;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    to->set(from.loss());
  }
};

/// Null for any range but the view of a `device_scalar`.
template <class Range>
const fault_bytes* fault_under([[maybe_unused]] Range& range) {
  if constexpr (is_scalar_view<Range>) {
    return gpucontainers_fault_of(range);
  } else {
    return nullptr;
  }
}

/// Follows a call on `on` that wrote `to` from up to two sources. A bounded one has thrown its
/// fault already, when that call fetched its size.
template <class To, class... From>
void inherit_fault([[maybe_unused]] const bound_stream& on, [[maybe_unused]] To& to,
                   [[maybe_unused]] From&... from) {
  if constexpr (is_scalar_view<To>) {
    const fault_bytes* const given[2] = {detail::fault_under(from)...};
    const fault_bytes* const first = given[0] != nullptr ? given[0] : given[1];
    fault_bytes* const kept = gpucontainers_fault_of(to);
    if (kept == nullptr) return;
    const auto pass_on = [&] {
      if (first == nullptr) return backend::set_words(kept, 0, 1, sizeof *kept, on.handle);
      if constexpr (has_kernels) {
        // A copy may cross between GPUs that cannot reach each other.
        if (unreachable_owner(kept) == unknown_device && unreachable_owner(first) == unknown_device)
          return detail::for_each_index(
              on, 1, pass_fault_on{kept, {1, {{nullptr, 0, first}, {nullptr, 0, given[1]}}}});
      }
      if (kept != first) backend::copy(kept, first, sizeof *kept, on.handle);
    };
    detail::run_call(on, pass_on, detail::first_of(to),
                     detail::only_read(detail::first_of(from))...);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
