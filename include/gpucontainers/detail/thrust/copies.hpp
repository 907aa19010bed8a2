// `thrust::copy` with no policy between the host and our device memory, by the methods of `copy`.
// Thrust moves pageable memory on one thread, and a grid through temporaries on both sides.
#pragma once

#include <gpucontainers/detail/core/copies/read_on_host.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/detail/thrust/cross_system.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

template <class Device, class Host>
using if_device_and_host_run =
    require<iterator_space<Device> == memory_space::device &&
            (layout_of<Device>::is_contiguous ||
             is_grid_iterator<Device>)&&is_byte_run_of<Host, value_type_of<Device>>>;

/// A class with copy operations of its own and nothing to destroy, as a small matrix type often is.
template <class Device, class Host, class T = value_type_of<Device>>
inline constexpr bool is_assigned_download =
    layout_of<Device>::is_contiguous&& layout_of<Host>::is_contiguous&&
        std::is_same_v<value_type_of<Host>, T> &&
    !is_bytewise<T> && std::is_trivially_destructible_v<T>;

template <class Device, class Host>
using if_download = require<iterator_space<Device> == memory_space::device &&
                            (is_assigned_download<Device, Host> ||
                             is_detected<if_device_and_host_run, Device, Host>)>;

/// Blocks, on the default stream, as Thrust's does.
template <class From, class To, class = this_build>
To copy_for_thrust(const From& from, std::ptrdiff_t count, const To& to) {
  if (count <= 0) return to;
  const auto length = static_cast<std::size_t>(count);
  const auto copy_on = [&](const bound_stream& on) {
    if constexpr (!is_bytewise<value_type_of<To>>) {
      if constexpr (iterator_space<To> != memory_space::pageable) detail::wait_for_operands({}, to);
      detail::assign_to_host(layout_of<To>::address(to), from, length);
    } else if constexpr (is_grid_iterator<From>) {
      gpucontainers_copy_from_cells(on, from, length, layout_of<To>::address(to),
                                    iterator_space<To>);
    } else if constexpr (is_grid_iterator<To>) {
      gpucontainers_copy_to_cells(on, to, length, layout_of<From>::address(from),
                                  iterator_space<From>);
    } else {
      detail::copy_flat(on, layout_of<To>::address(to), iterator_space<To>,
                        layout_of<From>::address(from), iterator_space<From>,
                        length * sizeof(value_type_of<To>), source_life::until_call_ends);
    }
  };
  detail::failing_as_thrust([&] {
    if constexpr (is_any_ours<From, To>) {
      backend::check_last_error();
    } else {
      // Thrust's own copy clears an earlier error, and programs that ignore one lean on that.
      detail::quietly(backend::check_last_error);
    }
    // Thrust's own references read and write by such a copy.
    const named_call call(count == 1 ? "copying an element" : "thrust::copy", wait_reason::transfer,
                          count == 1 ? call_subject::one_element : call_subject::ours, false);
    const bound_stream on = bound_stream{}.waiting_in_scope();
    // A download to pageable memory has waited already.
    constexpr bool has_waited =
        iterator_space<To> == memory_space::pageable && !is_grid_iterator<From>;
    detail::run_call<has_waited ? call_kind::step : call_kind::outermost>(
        on, [&] { copy_on(on); }, detail::only_read(from), to);
  });
  return detail::advanced(to, length);
}

// Thrust prefers these to those of cross_system.hpp.

template <class From, class To, if_iterators<From, To> = 0, if_download<From, To> = 0>
To copy(device_to_host<> /*systems*/, From first, From last, To to) {
  return detail::copy_for_thrust(first, last - first, to);
}

template <class From, class To, if_iterators<From, To> = 0, if_device_and_host_run<To, From> = 0>
To copy(host_to_device<> /*systems*/, From first, From last, To to) {
  return detail::copy_for_thrust(first, last - first, to);
}

template <class From, class Size, class To, if_iterators<From, To> = 0, if_download<From, To> = 0>
To copy_n(device_to_host<> /*systems*/, From first, Size count, To to) {
  return detail::copy_for_thrust(first, static_cast<std::ptrdiff_t>(count), to);
}

template <class From, class Size, class To, if_iterators<From, To> = 0,
          if_device_and_host_run<To, From> = 0>
To copy_n(host_to_device<> /*systems*/, From first, Size count, To to) {
  return detail::copy_for_thrust(first, static_cast<std::ptrdiff_t>(count), to);
}

GPUCONTAINERS_DETAIL_END
