// The members of a `bounded_vector` that run on the device.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class T>
struct append_one {
  bounded_view<T> to;
  T value;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    to.push_back(value);
  }
};

/// Exchanges the sizes, and leaves the larger in `longer`.
template <class T>
struct swap_sizes {
  bounded_view<T> a;
  bounded_view<T> b;
  bounded_contents* longer;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    const std::size_t a_size = a.size();
    const std::size_t b_size = b.size();
    *longer = {a_size < b_size ? b_size : a_size, {}};
    const overflow a_loss = gpucontainers_state_of(a)->loss(a.capacity());
    const overflow b_loss = gpucontainers_state_of(b)->loss(b.capacity());
    const bounded_state a_before = *gpucontainers_state_of(a);
    *gpucontainers_state_of(a) = *gpucontainers_state_of(b);
    *gpucontainers_state_of(b) = a_before;
    gpucontainers_state_of(a)->set_size(b_size, a.capacity(), b_loss);
    gpucontainers_state_of(b)->set_size(a_size, b.capacity(), a_loss);
  }
};

/// Runs once the sizes are exchanged, and reads no place that was never written.
template <class T>
struct swap_places {
  bounded_view<T> a;
  bounded_view<T> b;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    auto& in_a = reinterpret_cast<bytes_of<T>&>(a.storage().raw()[i]);
    auto& in_b = reinterpret_cast<bytes_of<T>&>(b.storage().raw()[i]);
    if (i >= a.size()) {
      in_b = in_a;
    } else if (i >= b.size()) {
      in_a = in_b;
    } else {
      const bytes_of<T> held = in_a;
      in_a = in_b;
      in_b = held;
    }
  }
};

/// Exchanges the elements and the sizes, as one call on the stream of `a`. Elements that do not fit
/// are an overflow.
template <class T>
void swap_contents(const bounded_view<T>& a, const bounded_view<T>& b) {
  if constexpr (!has_kernels) {
    backend::fail_in_capture("swapping bounded vectors from a host compiler");
  } else {
    const bound_stream on = gpucontainers_stream_of(a.begin());
    const auto work = [&] {
      detail::check_reach_of(b.begin());
      const device_scratch<bounded_contents> longer(on, 1);
      detail::for_each_index(on, 1, swap_sizes<T>{a, b, longer.get()});
      detail::for_each_below(
          on, device_count<1>{(std::min)(a.capacity(), b.capacity()), {{longer.get()}}},
          swap_places<T>{a, b});
    };
    detail::run_call(on, work, a.begin(), b.begin());
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
