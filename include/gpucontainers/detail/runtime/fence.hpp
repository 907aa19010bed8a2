// Events, and marking memory as in use until a point of a stream.
#pragma once

#include <gpucontainers/detail/runtime/stream_info.hpp>

#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// Owns a CUDA event from its first `record` on. Until then, and once its context is gone, it
/// counts as done.
class lazy_event {
 public:
  explicit lazy_event(bool is_timed) noexcept : is_timed_(is_timed) {}
  lazy_event(lazy_event&& other) noexcept
      : handle_(std::exchange(other.handle_, nullptr)),
        owner_(other.owner_),
        is_timed_(other.is_timed_) {}
  lazy_event& operator=(lazy_event&& other) noexcept;
  ~lazy_event();

  void record(const stream_info& stream);
  void synchronize() const;
  [[nodiscard]] bool is_done() const;
  /// Puts the later work of `stream` behind it.
  void make_wait(const stream_info& stream) const;

  [[nodiscard]] backend::native_event get() const noexcept { return handle_; }
  [[nodiscard]] bool has_time() const noexcept { return handle_ != nullptr && is_timed_; }

 private:
  [[nodiscard]] bool exists() const noexcept {
    return handle_ != nullptr && backend::is_alive(owner_);
  }

  backend::native_event handle_ = nullptr;
  backend::context owner_{};
  bool is_timed_;
};

/// Puts the later work of one stream behind the work now in another, by an event of its own.
void record_edge(const stream_info& earlier, const stream_info& later);

/// A point of a stream that is done until it is set. Unlike a wait for its stream, it also covers
/// what the legacy stream was given since that stream's last work. It still does its job when CUDA
/// has no event to spare, by waiting.
class fence {
 public:
  static constexpr unsigned long long no_stream = ~0ULL;

  fence() = default;
  explicit fence(const stream_info& stream) { set(stream); }

  /// Behind the work now in `stream`, whose `backend::stream_id` may be noted.
  void set(const stream_info& stream, unsigned long long stream_id = no_stream);

  /// Whether that stream's later work follows the fence by itself.
  [[nodiscard]] bool is_on(unsigned long long stream_id) const noexcept {
    return stream_id != no_stream && stream_id == stream_id_;
  }

  /// Whether it was not done when last asked. Makes no CUDA call.
  [[nodiscard]] bool is_set() const noexcept { return is_set_; }

  [[nodiscard]] bool is_done() {
    is_set_ = is_set_ && !point_.is_done();
    return !is_set_;
  }

  void wait();
  /// As the free function, if it is not done.
  void refuse_wait(const char* action);

  /// Puts the later work of `stream` behind it.
  void make_wait(const stream_info& stream);

  void reset() noexcept { is_set_ = false; }

 private:
  lazy_event point_{false};
  unsigned long long stream_id_ = no_stream;
  bool is_set_ = false;
};

GPUCONTAINERS_RUNTIME_END
