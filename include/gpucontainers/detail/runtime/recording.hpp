// The `capture` that a thread is inside, as calls, containers and the pool see it.
#pragma once

#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/unique_function.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN

/// What makes a part of a graph run only sometimes, or loop.
struct branch_condition {
  operand flag;
  bool loops;
  /// `backend::try_branch` as the caller's file has it.
  bool (*try_branch)(backend::native_stream stream, bool loops, const bool* flag,
                     unique_function& body);
};

/// Lasts as long as a graph's body runs: once on a GPU, and at each launch on the host back end.
class GPUCONTAINERS_DETAIL_SHARED recording {
 public:
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;

  /// The recording that takes in the work of `stream`, or null.
  static recording* of(const stream_info& stream);

  /// Throws if there is one on a GPU, where the action would happen now and never again.
  static void refuse(const char* action);

  /// Pooled memory for the work that is recorded. What is given back stays with the graph.
  virtual void* allocate(const stream_info& stream, std::size_t bytes, std::size_t alignment) = 0;
  virtual void keep(const stream_info& stream, void* block) = 0;

  /// Each launch is ordered with the container of `used`. If the recorded work `uses_size`, the
  /// container's size and shape must stay as they are at the end of the capture.
  virtual void refer_to(const operand& used, bool uses_size) = 0;
  /// The same for a container with no block, which must not take one.
  virtual void refer_to_empty(const block_record& placeholder) = 0;
  /// Takes over a function, to run ahead of each launch.
  virtual void before_each_launch(unique_function* function) = 0;

  /// Records `body` under the condition. False, with nothing done, where that cannot be.
  virtual bool try_branch(const branch_condition& condition, unique_function& body) = 0;

  [[nodiscard]] unsigned long long capture_id() const noexcept { return id_; }

  /// Something that the body did to an older container on the host, which no launch would repeat.
  const char* unreplayable = nullptr;

 protected:
  explicit recording(const stream_info& stream)
      : id_(backend::capture_id(stream.handle)), device_(stream.device) {}
  ~recording() = default;

 private:
  unsigned long long id_;
  int device_;
};

/// Whether the work now put on `on` will be run again without the host code around it.
bool is_replayed(const stream_info& on);

/// What a graph's launch throws once one of its containers has given up its block.
[[noreturn]] void fail_for_freed_block();

GPUCONTAINERS_RUNTIME_END
