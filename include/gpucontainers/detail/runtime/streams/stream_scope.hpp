// Making blocking code queue its work, with one line.
#pragma once

#include <gpucontainers/detail/runtime/streams/bound_stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// While it lives, this thread's blocking containers in device memory, and Thrust calls with no
/// policy over them, queue their work and their frees on one stream. A call still waits if it hands
/// the host a value or touches any other memory. Scopes nest, and must end in the thread that made
/// them.
///
///     {
///       stream_scope scope;
///       thrust::transform(v.begin(), v.end(), w.begin(), f);
///       thrust::inclusive_scan(w.begin(), w.end(), w.begin());
///     }  // waits here
class stream_scope {
 public:
  /// On the default stream of the current device. Throws `cuda_error`, also during a capture. Never
  /// waits.
  [[nodiscard]] stream_scope() : stream_scope(stream_ref()) {}

  /// On a stream that orders itself with the default one. It keeps a `gpucontainers::stream` alive;
  /// any other must outlive the scope. Throws `std::invalid_argument` for a non-blocking stream
  /// and, in a per-thread build, for any but the default one; and `cuda_error`, also during a
  /// capture. Never waits.
  [[nodiscard]] explicit stream_scope(stream_ref stream)
      : share_(detail::info_of(stream)),
        open_(detail::bound_stream::ordered_on(stream).bound(), detail::default_stream()) {}

  stream_scope(const stream_scope&) = delete;
  stream_scope& operator=(const stream_scope&) = delete;

  /// Waits for the stream, and for the device if idle memory must be freed. Never throws: call
  /// `synchronize()` first to hear of a fault.
  ~stream_scope() = default;

  /// Where the work goes. Never throws or waits.
  [[nodiscard]] stream_ref stream() const noexcept {
    return detail::bound_stream(open_.on).stream();
  }

  /// Waits for the work queued so far. Throws `cuda_error`, also for a fault in that work.
  void synchronize() const {
    const detail::named_call call("synchronize", detail::wait_reason::request);
    open_.on.wait();
  }

 private:
  detail::stream_share share_;
  detail::open_scope open_;
};

GPUCONTAINERS_NAMESPACE_END
