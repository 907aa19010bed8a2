// Ordering a `thrust::copy` with no policy between the host and the device, which Thrust runs.
#pragma once

#include <gpucontainers/detail/thrust/routing.hpp>

#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

// Thrust passes one of these in a call between the two sides, and finds the overloads by
// argument-dependent look-up. It prefers them to its own, which take any two systems.
template <class Device = pooled_system>
using device_to_host = thrust::cuda_cub::cross_system<Device, thrust::host_system_tag>;
template <class Device = pooled_system>
using host_to_device = thrust::cuda_cub::cross_system<thrust::host_system_tag, Device>;

/// It blocks, on the default stream. `end` is the last position or the count.
template <class Systems, class From, class End, class To>
To copy_by_thrust(Systems systems, const From& first, const End& end, const To& to) {
  const auto call = [&] {
    if constexpr (std::is_same_v<From, End>) {
      return thrust::cuda_cub::copy(systems, first, end, to);
    } else {
      return thrust::cuda_cub::copy_n(systems, first, end, to);
    }
  };
  return detail::failing_as_thrust([&] {
    recording::refuse("a Thrust call that waits");
    const named_call copying("thrust::copy", wait_reason::transfer, call_subject::thrust);
    // Thrust may read or write the host side on the CPU.
    if constexpr (iterator_space<From> == memory_space::pinned)
      detail::wait_for_operands({}, detail::only_read(first));
    if constexpr (iterator_space<To> == memory_space::pinned) detail::wait_for_operands({}, to);
    return detail::run_thrust_call({}, call, thrust_argument<From>{first, false},
                                   thrust_argument<To>{to, false});
  });
}

template <class Device, class From, class To>
using if_crossing = require<is_unnamed_policy<Device> && is_iterator<From> && is_iterator<To>>;

template <class Device, class From, class To, if_crossing<Device, From, To> = 0>
To copy(device_to_host<Device> systems, From first, From last, To to) {
  return detail::copy_by_thrust(systems, first, last, to);
}

template <class Device, class From, class To, if_crossing<Device, From, To> = 0>
To copy(host_to_device<Device> systems, From first, From last, To to) {
  return detail::copy_by_thrust(systems, first, last, to);
}

template <class Device, class From, class Size, class To, if_crossing<Device, From, To> = 0>
To copy_n(device_to_host<Device> systems, From first, Size count, To to) {
  return detail::copy_by_thrust(systems, first, count, to);
}

template <class Device, class From, class Size, class To, if_crossing<Device, From, To> = 0>
To copy_n(host_to_device<Device> systems, From first, Size count, To to) {
  return detail::copy_by_thrust(systems, first, count, to);
}

GPUCONTAINERS_DETAIL_END
