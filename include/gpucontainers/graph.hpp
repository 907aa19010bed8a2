// Recording stream-ordered calls once, and launching them as one.
#pragma once

#include <gpucontainers/detail/memory/recorded_graph.hpp>
#include <gpucontainers/detail/runtime/cuda/graph_branch.hpp>
#include <gpucontainers/device_scalar.hpp>

#ifndef GPUCONTAINERS_COMPILED
#include <gpucontainers/detail/memory/recorded_graph.ipp>
#endif

#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// Takes an rvalue, and copies an lvalue unless that might copy containers.
template <class Body>
unique_function* own_body(Body&& body) {
  if constexpr (std::is_lvalue_reference_v<Body> &&
                !std::is_trivially_copyable_v<std::decay_t<Body>>) {
    return detail::new_function([&body](void*) { body(); });
  } else {
    return detail::new_function([kept = std::forward<Body>(body)](void*) mutable { kept(); });
  }
}

template <class = this_build>
branch_condition condition_of(const scalar_view<const bool>& flag, bool loops) {
  return {*operands_of(detail::only_read(flag.begin())).begin(), loops, backend::try_branch<bool>};
}

/// Leaves an overflow to the next wait, so that a loop runs the same rounds whoever tests its flag.
inline bool read_flag_of_loop(const scalar_view<const bool>& flag) {
  const named_call call = detail::not_hearing("graph::launch", wait_reason::result);
  return *flag;
}

template <class Body, class = this_build>
void run_branch(const scalar_view<const bool>& flag, bool loops, Body& body) {
  if constexpr (!backend::device_is_host) {
    if (recording* const graph = this_thread().capture) {
      const std::unique_ptr<unique_function> held(detail::new_function([&body](void*) { body(); }));
      if (graph->try_branch(detail::condition_of(flag, loops), *held)) return;
      backend::fail_in_capture("run_if or run_while from a host compiler, or before CUDA 12.3,");
    }
    if (detail::is_replayed(gpucontainers_stream_of(flag.begin())))
      backend::fail_in_capture("run_if or run_while outside gc::capture");
  }
  const auto holds = [&] {
    const named_call call(loops ? "gc::run_while" : "gc::run_if", wait_reason::result);
    // On the host back end a view's read does not throw. A graph's body must not throw there
    // either.
    if constexpr (backend::device_is_host) {
      if (this_thread().capture == nullptr) {
        detail::hear_faults(gpucontainers_stream_of(flag.begin()));
        if (const fault_bytes* const kept = gpucontainers_fault_of(flag))
          detail::check_fault(kept->get());
      }
    }
    return static_cast<bool>(*flag);
  };
  for (bool may_run = true; may_run && holds(); may_run = loops) body();
}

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
  explicit graph(std::unique_ptr<detail::recorded_graph> work,
                 const std::optional<scalar_view<const bool>>& keep_going = {}) noexcept
      : work_(std::move(work)), keep_going_(keep_going) {}

  /// Whether it has something to launch. Never throws or waits.
  explicit operator bool() const noexcept { return work_ != nullptr; }

  /// Queues the work on `stream`, ordered both ways with the captured stream and with each
  /// container that a call in the body was given. It may still be running when the graph is
  /// destroyed. Waits only for a loop that the host must test, and as the body's accesses to
  /// mirrors would.
  ///
  /// Throws `std::logic_error` if there is nothing to launch, if one of those containers has given
  /// up its block, or if a call used its size or shape and that has changed. Throws
  /// `std::invalid_argument` for a stream of another GPU, `cuda_error`, also in a capture, and on
  /// the host back end what the body throws.
  void launch(stream_ref stream) const {
    detail::recorded_graph& work = checked();
    const detail::bound_stream on = detail::bound_stream::ordered_on(stream).bound();
    const detail::device_guard guard(on.device);
    work.prepare_launch(on);
    if (!keep_going_ || work.loops_on_device()) return work.launch(on);
    while (detail::read_flag_of_loop(*keep_going_)) work.launch(on);
  }

  /// The same on the captured stream.
  void launch() const { launch(detail::bound_stream(checked().captured_stream()).stream()); }

 private:
  [[nodiscard]] detail::recorded_graph& checked() const {
    if (!work_) detail::throw_error<std::logic_error>("this graph is empty, or was moved from");
    return *work_;
  }

  std::unique_ptr<detail::recorded_graph> work_;
  /// The flag of a loop, which the host tests unless the graph does.
  std::optional<scalar_view<const bool>> keep_going_;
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
  const detail::bound_stream on = detail::bound_stream::ordered_on(stream).bound();
  return graph(
      detail::recorded_graph::record(on, detail::own_body(std::forward<Body>(body)), nullptr));
}

/// As `capture`, for a loop: each launch tests `keep_going` before each round. The GPU does so,
/// except from a host compiler, before CUDA 12.3 or under `GPUCONTAINERS_NO_CACHE`.
template <class Body, detail::require_per_compiler<std::is_invocable_v<Body&>> = nullptr>
[[nodiscard]] graph capture_while(stream_ref stream, scalar_view<const bool> keep_going,
                                  Body&& body) {
  const detail::bound_stream on = detail::bound_stream::ordered_on(stream).bound();
  const detail::branch_condition loop = detail::condition_of(keep_going, true);
  return graph(
      detail::recorded_graph::record(on, detail::own_body(std::forward<Body>(body)), &loop),
      keep_going);
}

/// Runs `body()` if the flag holds. Inside `capture` that becomes a conditional node, which may
/// nest, and nothing waits. Elsewhere, and on the host back end, it waits and reads the flag as a
/// scalar's `value()` does.
///
/// Throws what `body` throws, and `cuda_error`: also in a capture from a host compiler or before
/// CUDA 12.3, and under CUDA's own capture calls.
template <class Body, detail::require_per_compiler<std::is_invocable_v<Body&>> = nullptr>
void run_if(scalar_view<const bool> flag, Body&& body) {
  detail::run_branch(flag, false, body);
}

/// As `run_if`, for as long as the flag holds before each round.
template <class Body, detail::require_per_compiler<std::is_invocable_v<Body&>> = nullptr>
void run_while(scalar_view<const bool> flag, Body&& body) {
  detail::run_branch(flag, true, body);
}

GPUCONTAINERS_NAMESPACE_END
