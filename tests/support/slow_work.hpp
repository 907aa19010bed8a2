// Work that is still running when the next line of a test executes, so that a missing wait shows.
// On the host back end it completes at once.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>

#include <cstddef>

#include "support/environment.hpp"

namespace test {

/// Not a `stream_ref`, so that one build of this serves files with any settings.
using native_stream = gpucontainers::stream_ref::native_handle_type;

/// Keeps the stream busy for some tens of milliseconds.
void hold(native_stream stream);

/// Keeps the stream busy until `let_go()` or its own end, and for two seconds at most. For calls
/// that may take long on the CPU, and for sweeps with too many steps to sit each `hold` out.
class held_stream {
 public:
  /// One that `will_be_awaited` lets go by itself after a few milliseconds.
  explicit held_stream(native_stream stream, bool will_be_awaited = false);
  held_stream(const held_stream&) = delete;
  held_stream& operator=(const held_stream&) = delete;
  ~held_stream() { let_go(); }

  static void let_go();
};

/// Holds the stream, then writes `value`.
void fill_late(native_stream stream, int* to, std::size_t count, int value);

/// Holds the stream, then copies.
void copy_late(native_stream stream, int* to, const int* from, std::size_t count);

/// The kernel behind all of these, for `gc::launch`. After the delay it copies `from`, or if that
/// is null writes `value`.
using late_kernel_type = void(int* to, const int* from, std::size_t count, int value,
                              unsigned delay_nanoseconds, const volatile int* turn);
late_kernel_type* late_kernel();

/// How long `hold` lasts.
unsigned delay_nanoseconds();

/// Whether a held stream is still held, which shows that nothing has waited for it.
/// compute-sanitizer may run kernels one at a time, and with no caches a free may wait.
inline bool is_still_held(gpucontainers::stream_ref stream) {
  return gpucontainers::detail::backend::device_is_host || is_under_compute_sanitizer() ||
         !has_caches() || !stream.is_done();
}

}  // namespace test
