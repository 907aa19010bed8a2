// Making blocking code queue its work, with one line.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream_share.hpp>

#include <stdexcept>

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
  stream_scope() : stream_scope(stream_ref()) {}

  /// On a stream that orders itself with the default one. It keeps a `gpucontainers::stream` alive;
  /// any other must outlive the scope. Throws `std::invalid_argument` for a non-blocking stream
  /// and, in a per-thread build, for any but the default one; and `cuda_error`, also during a
  /// capture. Never waits.
  explicit stream_scope(stream_ref stream)
      : on_(detail::queue::ordered_on(stream).bound()),
        share_(on_),
        entry_{on_.handle, on_.record, on_.device, detail::this_thread().scope} {
    const detail::device_guard guard(on_.device);
    const detail::default_stream_use turn(detail::backend::default_stream());
    detail::backend::refuse_capture(on_.handle, "a stream_scope");
    check_ordered_with_default(on_.handle);
    // This also covers an outer scope, and the plain streams that read a container with no edge.
    order(stream_ref(), on_.stream());
    detail::this_thread().scope = &entry_;
  }

  stream_scope(const stream_scope&) = delete;
  stream_scope& operator=(const stream_scope&) = delete;

  /// Waits for the stream, and for the device if idle memory must be freed. Never throws: call
  /// `synchronize()` first to hear of a fault.
  ~stream_scope() {
    detail::open_scope** link = &detail::this_thread().scope;
    while (*link != nullptr && *link != &entry_) link = &(*link)->outer;
    if (*link != nullptr) *link = entry_.outer;
    if (detail::backend::is_exiting()) return;
    detail::quietly([this] {
      synchronize();
      const detail::device_guard guard(on_.device);
      detail::announce(detail::stream_event::scope_ended, on_.handle);
    });
  }

  /// Where the work goes. Never throws or waits.
  [[nodiscard]] stream_ref stream() const noexcept { return on_.stream(); }

  /// Waits for the work queued so far. Throws `cuda_error`, also for a fault in that work.
  void synchronize() const { on_.wait(); }

 private:
  static void check_ordered_with_default(stream_ref::native_handle_type handle) {
    namespace backend = detail::backend;
    if (handle == backend::default_stream()) return;
    if (backend::is_per_thread(backend::default_stream())) {
      detail::throw_error<std::invalid_argument>(
          "a stream_scope takes no stream in a per-thread build, where none orders itself with the "
          "default stream");
    }
    if (backend::is_non_blocking(handle)) {
      detail::throw_error<std::invalid_argument>(
          "a stream_scope needs a stream that orders itself with the default stream, and this one "
          "is non-blocking");
    }
  }

  detail::queue on_;
  detail::stream_share share_;
  detail::open_scope entry_;
};

GPUCONTAINERS_NAMESPACE_END
