// Calls that the library orders, whose work is still running when the next line of a test executes.
#pragma once

#include <gpucontainers/detail/core/thrust_call.hpp>

#include "support/every_container.hpp"
#include "support/slow_work.hpp"

namespace test {

/// What a call writes the ints of a container through. Bits have no such range.
template <class Container>
auto writable(Container& container) {
  if constexpr (std::is_same_v<Container, mirror>) {
    return container.device_write();
  } else if constexpr (std::is_same_v<Container, matrix>) {
    return container.row(0);
  } else if constexpr (std::is_same_v<Container, volume>) {
    return container.plane(0).row(0);
  } else if constexpr (std::is_same_v<Container, column_major>) {
    return container.col(0);
  } else if constexpr (std::is_same_v<Container, columns>) {
    return container.template column<1>();
  } else if constexpr (std::is_same_v<Container, ragged>) {
    return container.values();
  } else {
    return container.view();
  }
}

/// `gc::launch` of a slow fill, with a stream or without.
template <class To, class... Stream>
void launch_fill(To&& to, int value, const Stream&... stream) {
  gc::launch(stream..., {1, 256}, late_kernel(), to, nullptr, width, value, delay_nanoseconds(),
             nullptr);
}

/// The same for a slow copy.
template <class From, class To, class... Stream>
void launch_copy(From&& from, To&& to, const Stream&... stream) {
  gc::launch(stream..., {1, 256}, late_kernel(), to, from, width, 0, delay_nanoseconds(), nullptr);
}

/// A slow copy that is ordered as a Thrust call under a `nosync` policy is. It needs no nvcc.
template <class From, class To>
void copy_as_thrust(gc::stream_ref stream, bool is_policy_ours, const From& from, const To& to) {
  namespace detail = gc::detail;
  detail::run_thrust_call(
      detail::bound_stream::ordered_on(stream),
      [&] { copy_late(stream, detail::raw_address(to), detail::raw_address(from), width); },
      detail::thrust_argument<From>{from, is_policy_ours},
      detail::thrust_argument<To>{to, is_policy_ours});
}

}  // namespace test

#define WRITABLE_CONTAINERS                                                                      \
  gc::device_vector<int>, test::matrix, test::volume, test::mirror, test::columns, test::ragged, \
      test::column_major, gc::pinned_vector<int>, gc::universal_vector<int>
