// The bodies of default_stream_use.hpp, and the side of `capture`.
#pragma once

#include <gpucontainers/detail/runtime/default_stream_use.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>

#include <atomic>
#include <chrono>
#include <thread>

GPUCONTAINERS_RUNTIME_BEGIN

/// Whoever holds `count` up may be waiting for this thread, so it gives up after a few seconds.
GPUCONTAINERS_DETAIL_COLD inline bool try_wait_for_zero(const std::atomic<int>& count) noexcept {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  while (count != 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

GPUCONTAINERS_DETAIL_BODY bool default_stream_use::try_begin() noexcept {
  thread_state& thread = this_thread();
  if (thread.capture != nullptr || thread.uses_default_stream) return false;
  thread.uses_default_stream = true;
  process_state& process = this_process();
  ++process.default_stream_users;
  for (bool may_wait = true; may_wait && process.barring_captures != 0;) {
    --process.default_stream_users;
    may_wait = try_wait_for_zero(process.barring_captures);
    ++process.default_stream_users;
  }
  return true;
}

GPUCONTAINERS_DETAIL_BODY void default_stream_use::end() noexcept {
  --this_process().default_stream_users;
  this_thread().uses_default_stream = false;
}

/// The extent of a capture that bars the legacy stream. It starts after the calls that use that.
class default_stream_bar {
 public:
  default_stream_bar() noexcept {
    ++this_process().barring_captures;
    try_wait_for_zero(this_process().default_stream_users);
  }
  default_stream_bar(const default_stream_bar&) = delete;
  default_stream_bar& operator=(const default_stream_bar&) = delete;
  ~default_stream_bar() { --this_process().barring_captures; }
};

GPUCONTAINERS_RUNTIME_END
