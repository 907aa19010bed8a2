// The `capture` that a thread is inside, for the folders below it.
#pragma once

#include <gpucontainers/detail/runtime/streams/stream.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

struct origin;
struct owned_call;

/// Lasts as long as a graph's body runs: once on a GPU, and at each launch on the host back end.
class GPUCONTAINERS_DETAIL_SHARED recording {
 public:
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;

  /// The recording that takes in the work of `stream`, or null.
  static recording* of(stream_ref stream) {
    recording* const found = this_thread().capture;
    return found != nullptr && found->takes(stream) ? found : nullptr;
  }

  /// Throws if there is one on a GPU, where the action would happen now and never again.
  static void refuse(const char* action) {
    if (!backend::device_is_host && this_thread().capture != nullptr)
      backend::fail_in_capture(action);
  }

  /// Pooled memory for the work that is recorded. What is given back stays with the graph.
  virtual void* allocate(stream_ref stream, std::size_t bytes, std::size_t alignment) = 0;
  virtual void keep(stream_ref stream, void* block) = 0;

  /// Each launch is ordered with the container that `found` is in.
  virtual void refer_to(const origin& found) = 0;
  /// Takes over a call, to run ahead of each launch.
  virtual void before_each_launch(owned_call* call) = 0;

  [[nodiscard]] unsigned long long capture_id() const noexcept { return id_; }

  /// Something that the body did to an older container on the host, which no launch would repeat.
  const char* unreplayable = nullptr;

 protected:
  explicit recording(stream_ref stream)
      : id_(backend::capture_id(stream.get())), device_(stream.device()) {}
  ~recording() = default;

 private:
  [[nodiscard]] bool takes(stream_ref stream) const {
    return id_ != 0 && stream.device() == device_ && backend::capture_id(stream.get()) == id_;
  }

  unsigned long long id_;
  int device_;
};

GPUCONTAINERS_DETAIL_END
