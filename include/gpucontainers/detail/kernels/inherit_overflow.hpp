// Passing an overflow on through `copy` and `transform`, between bounded views and scalars.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

struct note_overflow {
  overflow_slot* to;
  const overflow_slot* from;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    to->note(from->get());
  }
};

/// Where a destination keeps what it inherits; null for a plain range.
template <class To>
overflow_slot* inherited_slot_of([[maybe_unused]] To& to) {
  if constexpr (has_bounded_state<To>) {
    return &gpucontainers_state_of(detail::as_view(to))->inherited;
  } else if constexpr (is_scalar_view<To>) {
    return gpucontainers_overflow_slot_of(to);
  } else {
    return nullptr;
  }
}

/// Follows a call on `on` that wrote `to` from `from`. That call has waited for a bounded view's
/// size, so this may wait too; for a scalar it does not.
template <class To, class From>
void inherit_overflow([[maybe_unused]] const bound_stream& on, To& to, From& from) {
  [[maybe_unused]] constexpr bool can_inherit = has_bounded_state<To> || is_scalar_view<To>;
  if constexpr (can_inherit && is_detected<fetched_overflow, From>) {
    overflow_slot found{};
    found.note(gpucontainers_fetch_overflow(from));
    overflow_slot* const slot = detail::inherited_slot_of(to);
    if (!found.get() || slot == nullptr) return;
    detail::run_call(
        on, [&] { upload_value(on, slot, &found, sizeof found); }, detail::first_of(to));
  } else if constexpr (can_inherit && is_scalar_view<From>) {
    const note_overflow work{detail::inherited_slot_of(to), gpucontainers_overflow_slot_of(from)};
    if (work.to == nullptr || work.from == nullptr || work.to == work.from) return;
    const auto pass_on = [&] {
      if constexpr (has_kernels) {
        // A copy may cross between GPUs that cannot reach each other.
        if (unreachable_owner(work.to) == unknown_device &&
            unreachable_owner(work.from) == unknown_device) {
          return for_each_index(on, 1, work);
        }
      }
      backend::copy(work.to, work.from, sizeof(overflow_slot), on.handle);
    };
    detail::run_call(on, pass_on, detail::first_of(to), detail::only_read(detail::first_of(from)));
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
