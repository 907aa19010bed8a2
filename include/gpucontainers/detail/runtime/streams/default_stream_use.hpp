// Taking turns between `capture` and the other threads' use of the legacy stream, which CUDA bars
// while any stream that orders itself with that one is being captured.
#pragma once

#include <gpucontainers/detail/runtime/backend.hpp>

#include <atomic>
#include <chrono>
#include <thread>

GPUCONTAINERS_DETAIL_BEGIN

/// Whoever holds `count` up may be waiting for this thread, so it gives up after a few seconds.
GPUCONTAINERS_DETAIL_COLD inline bool try_wait_for_zero(const std::atomic<int>& count) noexcept {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (count != 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

/// The extent of a call on `stream`. If that is the legacy one, it starts after the other threads'
/// captures, and holds back their next. These nest.
class default_stream_use {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED explicit default_stream_use(
      backend::native_stream stream) noexcept {
    if (backend::device_is_host || stream != backend::legacy_stream()) return;
    thread_state& thread = this_thread();
    if (thread.capture != nullptr || thread.uses_default_stream) return;
    thread.uses_default_stream = true;
    process_ = &this_process();
    ++process_->default_stream_users;
    for (bool may_wait = true; may_wait && process_->barring_captures != 0;) {
      --process_->default_stream_users;
      may_wait = try_wait_for_zero(process_->barring_captures);
      ++process_->default_stream_users;
    }
  }
  default_stream_use(const default_stream_use&) = delete;
  default_stream_use& operator=(const default_stream_use&) = delete;
  GPUCONTAINERS_DETAIL_OUTLINED ~default_stream_use() {
    if (process_ == nullptr) return;
    --process_->default_stream_users;
    this_thread().uses_default_stream = false;
  }

 private:
  process_state* process_ = nullptr;
};

/// The extent of a capture that bars the legacy stream. It starts after the calls that use that.
class default_stream_bar {
 public:
  default_stream_bar() noexcept {
    ++process_.barring_captures;
    try_wait_for_zero(process_.default_stream_users);
  }
  default_stream_bar(const default_stream_bar&) = delete;
  default_stream_bar& operator=(const default_stream_bar&) = delete;
  ~default_stream_bar() { --process_.barring_captures; }

 private:
  process_state& process_ = this_process();
};

GPUCONTAINERS_DETAIL_END
