// Recording stream-ordered calls once, and launching them as one.
#pragma once

#include <gpucontainers/detail/memory/graph_memory.hpp>
#include <gpucontainers/detail/runtime/owned_call.hpp>
#include <gpucontainers/device_scalar.hpp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <gpucontainers/detail/runtime/cuda/graph.hpp>
#endif

#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// What a `graph` owns.
struct recorded_work {
  explicit recorded_work(const queue& on) : memory(on) {}

  /// Runs one round on `stream`, which follows the captured one and is followed by it.
  void launch([[maybe_unused]] stream_ref stream) {
#if GPUCONTAINERS_CUDA_BACKEND
    executable->launch(stream.get());
#else
    const graph_recording as_if_captured(memory, references);
    body->run(nullptr);
#endif
  }

  graph_memory memory;
  graph_references references;
  /// On a GPU it is kept only for what it may own.
  std::unique_ptr<owned_call> body;
  /// The flag of a loop, which the host tests unless the graph does.
  scalar_view<const bool> keep_going;
  bool is_tested_by_host = false;
#if GPUCONTAINERS_CUDA_BACKEND
  std::unique_ptr<backend::executable_graph> executable;
#endif
};

#if GPUCONTAINERS_CUDA_BACKEND
/// The capture has ended when this returns or throws.
inline backend::native_graph record_body(recorded_work& work) {
  auto* const stream = work.memory.on().handle;
  backend::check_capturable(stream);
  std::optional<default_stream_bar> turn;
  if (!backend::is_non_blocking(stream)) turn.emplace();
  backend::begin_capture(stream);
  std::optional<graph_recording> active;
  rollback hand_over([&] { active ? active->hand_over() : void(); });
  rollback end_capture([&] { backend::end_capture(stream); });
  graph_recording& recording = active.emplace(work.memory, work.references);
  work.body->run(nullptr);
  work.references.end_capture();
  end_capture.dismiss();
  backend::native_graph recorded = backend::end_capture(stream);
  if (recording.unreplayable != nullptr) backend::fail_in_capture(recording.unreplayable);
  recording.hand_over();
  hand_over.dismiss();
  return recorded;
}
#endif

/// Takes an rvalue, and copies an lvalue unless that might copy containers.
template <class Body>
owned_call* own_body(Body&& body) {
  if constexpr (std::is_lvalue_reference_v<Body> &&
                !std::is_trivially_copyable_v<std::decay_t<Body>>) {
    return detail::own_call([&body](void*) { body(); });
  } else {
    return detail::own_call([kept = std::forward<Body>(body)](void*) mutable { kept(); });
  }
}

inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class Body>
std::unique_ptr<recorded_work> record(stream_ref stream,
                                      const std::optional<scalar_view<const bool>>& keep_going,
                                      Body&& body) {
  const queue on = queue::ordered_on(stream).bound();
  const device_guard guard(on.device);
  recording::refuse("another capture");
  auto work = std::make_unique<recorded_work>(on);
  work->body.reset(detail::own_body(std::forward<Body>(body)));
  work->is_tested_by_host = keep_going.has_value();
  work->keep_going = keep_going.value_or(scalar_view<const bool>());
#if GPUCONTAINERS_CUDA_BACKEND
  backend::native_graph recorded = record_body(*work);
  // A loop must be made in the context of its body.
  const device_guard in_context(backend::context_of(on.handle));
  if (keep_going) {
    gpucontainers_for_each_operand(keep_going->begin(),
                                   [&](const origin& found) { work->references.add(found); });
    check_reach(&keep_going->raw());
    // compute-sanitizer 13.0 faults in any graph that loops, and this is the switch for it.
    if (backend::native_graph loop =
            bypasses_caches() ? nullptr : backend::try_make_loop(recorded, &keep_going->raw())) {
      recorded = std::move(loop);
      work->is_tested_by_host = false;
    }
  }
  work->executable = std::make_unique<backend::executable_graph>(recorded);
#endif
  return work;
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace detail

/// Work that `capture` or `capture_while` recorded, with the scratch memory that it needs. It
/// refers to containers as their iterators do. Whatever else the body refers to must outlive it, as
/// must a stream that is not a `gpucontainers::stream`.
///
///     graph step = capture(stream, [&] { transform(v, v, f); });
///     for (int i = 0; i < 100; ++i) step.launch();
class graph {
 public:
  /// Has nothing to launch, like one that was moved from. Never throws or waits.
  graph() noexcept = default;
  /// For `capture` and `capture_while`. Never throws or waits.
  explicit graph(std::unique_ptr<detail::recorded_work> work) noexcept : work_(std::move(work)) {}

  /// Whether it has something to launch. Never throws or waits.
  explicit operator bool() const noexcept { return work_ != nullptr; }

  /// Queues the work on `stream`, ordered both ways with the captured stream and with each
  /// container that a call in the body was given. It may still be running when the graph is
  /// destroyed. Waits only for a loop that the host must test, and as the body's accesses to
  /// mirrors would.
  ///
  /// Throws `std::logic_error` if there is nothing to launch or one of those containers has given
  /// up its block, `std::invalid_argument` for a stream of another GPU, `cuda_error`, also in a
  /// capture, and on the host back end what the body throws.
  void launch(stream_ref stream) const {
    detail::recorded_work& work = checked();
    const detail::queue on = detail::queue::ordered_on(stream).bound();
    const detail::queue& captured = work.memory.on();
    if (on.device != captured.device) {
      detail::throw_error<std::invalid_argument>(
          "the stream is on device %d but the graph was captured on device %d", on.device,
          captured.device);
    }
    detail::recording::refuse("launching a graph");
    const detail::device_guard guard(on.device);
    detail::backend::refuse_capture(on.handle, "launching a graph");
    work.references.prepare_launch();
    const auto queue_round = [&] {
      detail::run_call(
          on, [&] { work.launch(stream); }, detail::origin(memory_space::device, captured),
          work.references);
    };
    if (!work.is_tested_by_host) return queue_round();
    while (*work.keep_going) queue_round();
  }

  /// The same on the captured stream.
  void launch() const { launch(checked().memory.on().stream()); }

 private:
  [[nodiscard]] detail::recorded_work& checked() const {
    if (!work_) detail::throw_error<std::logic_error>("this graph is empty, or was moved from");
    return *work_;
  }

  std::unique_ptr<detail::recorded_work> work_;
};

/// Records the work that `body()` queues on `stream`, and runs none of it. Host code is not
/// repeated, except on the host back end, where each launch calls `body`. The graph keeps `body`,
/// except that it refers to an lvalue that is not trivially copyable.
///
/// Never waits for `stream`; if that orders itself with the default one, it waits for other
/// threads' blocking calls. Throws what `body` throws, `out_of_memory`, and a `cuda_error` that
/// says what could not be captured; the capture has then ended and the stream still works.
template <class Body, detail::require_per_compiler<std::is_invocable_v<Body&>> = nullptr>
[[nodiscard]] graph capture(stream_ref stream, Body&& body) {
  return graph(detail::record(stream, {}, std::forward<Body>(body)));
}

/// As `capture`, for a loop: each launch tests `keep_going` before each round. The GPU does so,
/// except from a host compiler, before CUDA 12.3 or under `GPUCONTAINERS_NO_CACHE`.
template <class Body, detail::require_per_compiler<std::is_invocable_v<Body&>> = nullptr>
[[nodiscard]] graph capture_while(stream_ref stream, scalar_view<const bool> keep_going,
                                  Body&& body) {
  return graph(detail::record(stream, keep_going, std::forward<Body>(body)));
}

GPUCONTAINERS_NAMESPACE_END
