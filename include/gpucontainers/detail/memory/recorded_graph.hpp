// What a `graph` owns.
#pragma once

#include <gpucontainers/detail/runtime/recording.hpp>

#include <memory>

GPUCONTAINERS_RUNTIME_BEGIN

class GPUCONTAINERS_DETAIL_SHARED recorded_graph {
 public:
  recorded_graph(const recorded_graph&) = delete;
  recorded_graph& operator=(const recorded_graph&) = delete;
  virtual ~recorded_graph() = default;

  /// Takes over `body`, and records its work on `on`, whose device must be known. `loop` may be
  /// null.
  static std::unique_ptr<recorded_graph> record(const stream_info& on, unique_function* body,
                                                const branch_condition* loop);

  /// Throws unless it may be launched on `on`, and brings its mirrors up to date.
  virtual void prepare_launch(const stream_info& on) const = 0;
  /// Queues the graph once, ordered with the captured stream and with its containers.
  virtual void launch(const stream_info& on) = 0;

  [[nodiscard]] virtual const stream_info& captured_stream() const noexcept = 0;
  [[nodiscard]] virtual bool loops_on_device() const noexcept = 0;

 protected:
  recorded_graph() = default;
};

GPUCONTAINERS_RUNTIME_END
