// Taking turns between `capture` and the other threads' use of the legacy stream, which CUDA bars
// while any stream that orders itself with that one is being captured.
#pragma once

#include <gpucontainers/detail/runtime/backend.hpp>

GPUCONTAINERS_RUNTIME_BEGIN

/// The extent of a call on `stream`. If that is the legacy one, it starts after the other threads'
/// captures, and holds back their next. These nest.
class default_stream_use {
 public:
  explicit default_stream_use(backend::native_stream stream) noexcept
      : is_outermost_(!backend::device_is_host && stream == backend::legacy_stream() &&
                      try_begin()) {}
  default_stream_use(const default_stream_use&) = delete;
  default_stream_use& operator=(const default_stream_use&) = delete;
  ~default_stream_use() {
    if (is_outermost_) end();
  }

 private:
  static bool try_begin() noexcept;
  static void end() noexcept;

  bool is_outermost_;
};

GPUCONTAINERS_RUNTIME_END
