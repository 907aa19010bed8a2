// Telling a sort that its keys are small, so that it can leave out passes with no look at them.
#pragma once

#include <gpucontainers/detail/algorithms/sized_destination.hpp>
#include <gpucontainers/detail/structures/sort_pairs.hpp>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

struct keys_below {
  std::size_t bound;

  template <class Key>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const Key& a, const Key& b) const {
    return a < b;
  }
};

template <class Key>
struct check_key_bound {
  const Key* keys;
  std::size_t bound;
  destination_faults::sink faults;
  bounded_state* values;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    // A negative key is taken for a huge one.
    if (static_cast<std::size_t>(keys[i]) < bound) return;
    const fault found = fault::at(fault_kind::key_over_bound, 0);
    faults.raise(found);
    if (values != nullptr) values->sink().inherit(found);
  }
};

/// What to sort by. Whoever sorts by it must call `check_claim` afterwards.
template <class Key, class Compare>
auto order_for(const Compare& compare) {
  if constexpr (std::is_same_v<Compare, keys_below>) {
    static_assert(std::is_integral_v<Key> && !std::is_same_v<Key, bool>,
                  "gpucontainers: gc::below is for integer keys");
    return low_bits_order{compare.bound != 0 ? compare.bound - 1 : 0};
  } else {
    return compare;
  }
}

/// Queues the check of what `gc::below` claimed, as a fault of `to` that the bounded `values`,
/// if there are any, inherit. Any other comparison needs none.
template <class Key, class Count, class Compare, class To, class = this_build>
void check_claim([[maybe_unused]] const bound_stream& on, [[maybe_unused]] const Key* keys,
                 [[maybe_unused]] const Count& count, [[maybe_unused]] const Compare& compare,
                 [[maybe_unused]] To& to, [[maybe_unused]] bounded_state* values = nullptr) {
  if constexpr (std::is_same_v<Compare, keys_below>) {
    const destination_faults faults(on, to);
    detail::for_each_below(on, count,
                           check_key_bound<Key>{keys, compare.bound, faults.get(), values});
  }
}

}  // namespace detail

/// A rising comparison of integers which claims that they lie from zero to below `bound`.
/// `sort_into`, `sort_by_key_into` and `sort_by` then sort only the bits that such keys have. A key
/// that is not there is reported as an overflow is, but as `std::out_of_range`. Never throws or
/// waits.
///
///     particles.sort_by<2>(below(cell_count));
[[nodiscard]] constexpr detail::keys_below below(std::size_t bound) noexcept { return {bound}; }

GPUCONTAINERS_NAMESPACE_END
