// Where a container's work goes, and whether its calls block.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>
#include <gpucontainers/detail/runtime/streams/view_stamp.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// A `stream_info` with this file's settings: its default stream, and checked mode's stamp.
/// Containers hold one, and their iterators, references and views carry a copy.
struct bound_stream : stream_info, view_stamp {
  /// Blocking, on the default stream.
  GPUCONTAINERS_HOST_DEVICE bound_stream() noexcept : stream_info{default_stream()} {}
  GPUCONTAINERS_HOST_DEVICE constexpr explicit bound_stream(const stream_info& info) noexcept
      : stream_info(info) {}

  GPUCONTAINERS_HOST_DEVICE static bound_stream ordered_on(stream_ref stream) noexcept {
    return bound_stream(
        stream_info{stream.info_.handle, stream.info_.record, stream.info_.device, true});
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return stream_ref(static_cast<const stream_info&>(*this));
  }

#ifndef __CUDACC_RTC__
  /// Blocking, on the default stream of `device`.
  static bound_stream blocking_on(int device) noexcept { return bound_stream().on_device(device); }

  [[nodiscard]] bound_stream on_device(int number) const noexcept {
    bound_stream moved = *this;
    moved.device = static_cast<std::int16_t>(number);
    return moved;
  }

  /// The same stream with its device looked up.
  [[nodiscard]] bound_stream bound() const { return on_device(find_device()); }

  /// Where the work of a blocking container in device memory is queued in a `stream_scope`. Any
  /// other stream comes back as it is.
  [[nodiscard]] bound_stream in_scope() const {
    return is_ordered ? *this : bound_stream(moved_to_scope(true));
  }

  /// The same stream for a call that must still wait.
  [[nodiscard]] bound_stream waiting_in_scope() const {
    return is_ordered ? *this : bound_stream(moved_to_scope(false));
  }
#endif
};

GPUCONTAINERS_DETAIL_END
