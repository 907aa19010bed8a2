// The `stream_scope`s that a thread has open.
#pragma once

#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>

#include <cstdint>

GPUCONTAINERS_DETAIL_BEGIN

struct open_scope {
  backend::native_stream handle;
  /// The number of the `stream_record`, if the handle is a `stream`'s.
  std::uint32_t record;
  int device;
  open_scope* outer;
};

/// The innermost scope on `device`. Null during a capture, which must not take in the work of a
/// blocking container, nor have it run unseen.
inline const open_scope* scope_on(int device) {
  const open_scope* scope = this_thread().scope;
  while (scope != nullptr && scope->device != device) scope = scope->outer;
  if (scope == nullptr || this_thread().capture != nullptr) return nullptr;
  const device_guard guard(device);
  return backend::is_capturing(scope->handle) ? nullptr : scope;
}

GPUCONTAINERS_DETAIL_END
