// Recording a graph, and launching it.
#pragma once

#include <gpucontainers/detail/memory/graph_memory.ipp>
#include <gpucontainers/detail/memory/graph_references.hpp>
#include <gpucontainers/detail/memory/recorded_graph.hpp>
#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/default_stream_use.ipp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <gpucontainers/detail/runtime/cuda/graph.ipp>
#endif

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// The thread's recording, for as long as it lives.
class graph_recording final : public recording {
 public:
  graph_recording(graph_memory& memory, graph_references& references)
      : recording(memory.on()), memory_(memory), references_(references) {}

  void* allocate(const stream_info& stream, std::size_t bytes, std::size_t alignment) override {
    return memory_.allocate(stream, bytes, alignment);
  }
  void keep(const stream_info& stream, void* block) override { memory_.keep(stream, block); }

  // The host back end runs the body itself at each launch.
  void refer_to(const operand& used, bool uses_size) override {
    if (!backend::device_is_host) references_.add(used, uses_size);
  }
  void refer_to_empty(const block_record& placeholder) override {
    if (!backend::device_is_host) references_.add_empty(placeholder);
  }
  void before_each_launch(unique_function* function) override {
    references_.before_each_launch(function);
  }

  bool try_branch(const branch_condition& condition, unique_function& body) override {
    refer_to(condition.flag, false);
    check_reach(condition.flag.address);
    return condition.try_branch(memory_.on().handle, condition.loops,
                                static_cast<const bool*>(condition.flag.address), body);
  }

 private:
  graph_memory& memory_;
  graph_references& references_;
  scoped_value<recording*> in_thread_{this_thread().capture, this};
};

class graph_contents final : public recorded_graph {
 public:
  graph_contents(const stream_info& on, std::unique_ptr<unique_function> body)
      : memory_(on), body_(std::move(body)) {}

#if GPUCONTAINERS_CUDA_BACKEND
  void build(const branch_condition* loop) {
    // A conditional node must be made in the context of its body.
    const device_guard in_context(backend::context{backend::context_of(memory_.on().handle), 0});
    executable_.emplace(record_body(loop));
  }
#else
  void build(const branch_condition* /*loop*/) {}
#endif

  void prepare_launch(const stream_info& on) const override {
    if (on.device != memory_.on().device) {
      throw_error<std::invalid_argument>(
          "the stream is on device %d but the graph was captured on device %d", on.device,
          memory_.on().device);
    }
    recording::refuse("launching a graph");
    backend::refuse_capture(on.handle, "launching a graph");
    references_.prepare_launch();
  }

  void launch(const stream_info& on) override {
    operand_list operands;
    operands.push_back({memory_space::device, memory_.on()});
    references_.list_in(operands);
    ordered_call call(on, call_kind::outermost, &operands, "graph::launch");
#if GPUCONTAINERS_CUDA_BACKEND
    executable_->launch(on.handle);  // NOLINT(bugprone-unchecked-optional-access)
#else
    const graph_recording as_if_captured(memory_, references_);
    body_->run(nullptr);
#endif
    call.finish();
  }

  [[nodiscard]] const stream_info& captured_stream() const noexcept override {
    return memory_.on();
  }
  [[nodiscard]] bool loops_on_device() const noexcept override { return loops_on_device_; }

 private:
#if GPUCONTAINERS_CUDA_BACKEND
  /// The capture has ended when this returns or throws.
  backend::unique_graph record_body(const branch_condition* loop) {
    auto* const stream = memory_.on().handle;
    backend::check_capturable(stream);
    std::optional<default_stream_bar> turn;
    if (!backend::is_non_blocking(stream)) turn.emplace();
    backend::begin_capture(stream);
    rollback after_failure([&] {
      quietly([&] { backend::end_capture(stream); });
      memory_.end_capture();
    });
    graph_recording active(memory_, references_);
    if (loop != nullptr) active.refer_to(loop->flag, false);
    // compute-sanitizer 13.0 faults in any graph that loops, and this is the switch for it.
    loops_on_device_ = loop != nullptr && !bypasses_caches() && active.try_branch(*loop, *body_);
    if (!loops_on_device_) body_->run(nullptr);
    references_.end_capture();
    after_failure.dismiss();
    const rollback in_any_case([&] { memory_.end_capture(); });
    backend::unique_graph recorded = backend::end_capture(stream);
    if (active.unreplayable != nullptr) backend::fail_in_capture(active.unreplayable);
    memory_.end_capture();
    return recorded;
  }
#endif

  graph_memory memory_;
  graph_references references_;
  /// On a GPU it is kept only for what it may own.
  std::unique_ptr<unique_function> body_;
  bool loops_on_device_ = false;
#if GPUCONTAINERS_CUDA_BACKEND
  std::optional<backend::executable_graph> executable_;
#endif
};

GPUCONTAINERS_DETAIL_BODY std::unique_ptr<recorded_graph> recorded_graph::record(
    const stream_info& on, unique_function* body, const branch_condition* loop) {
  std::unique_ptr<unique_function> held(body);
  const device_guard guard(on.device);
  recording::refuse("another capture");
  auto contents = std::make_unique<graph_contents>(on, std::move(held));
  contents->build(loop);
  return contents;
}

GPUCONTAINERS_RUNTIME_END
