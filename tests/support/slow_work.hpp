// Work that is still running when the next line of a test executes, so that a missing wait shows.
// On the host back end it completes at once.
#pragma once

#include <cstddef>
#include <gpucontainers/runtime/stream.hpp>

#include "support/environment.hpp"

namespace test {

/// Keeps the stream busy for some tens of milliseconds.
void hold(gpucontainers::stream_ref stream);

/// Holds the stream, then writes `value`.
void fill_late(gpucontainers::stream_ref stream, int* to, std::size_t count, int value);

/// Holds the stream, then copies.
void copy_late(gpucontainers::stream_ref stream, int* to, const int* from, std::size_t count);

/// Whether a held stream is still held, which shows that nothing has waited for it. A checker may
/// run kernels one at a time.
inline bool is_still_held(gpucontainers::stream_ref stream) {
  return gpucontainers::detail::backend::device_is_host || is_under_a_checker() ||
         !stream.is_done();
}

}  // namespace test
