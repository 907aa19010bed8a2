// The profile that GPUCONTAINERS_PROFILE=FILE turns on: a trace, and a summary at exit.
#pragma once

#include <gpucontainers/detail/runtime/profile/call_tally.ipp>
#include <gpucontainers/detail/runtime/profile/memory_tracks.ipp>
#include <gpucontainers/detail/runtime/profile/trace_file.ipp>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

GPUCONTAINERS_RUNTIME_BEGIN

class process_profile final : public tracer {
 public:
  /// Null unless the environment asks for one. It does nothing until it is started.
  GPUCONTAINERS_DETAIL_COLD static process_profile* from_environment() {
    const char* const pattern = std::getenv("GPUCONTAINERS_PROFILE");
    return pattern != nullptr && *pattern != '\0' ? new process_profile(pattern) : nullptr;
  }

  /// For the one that the process keeps.
  GPUCONTAINERS_DETAIL_COLD void start() noexcept {
    locked([this] { file_.open(pattern_); });
    static_cast<void>(std::atexit([] { kept().finish(); }));
    // The file is the parent's, and one of its other threads may have held the mutex.
    os::call_in_forked_child([] { kept().has_ended_ = true; });
  }

  void begin(trace_span& span) noexcept override { span.start = now(); }

  GPUCONTAINERS_DETAIL_COLD void end(const trace_span& span) noexcept override {
    const std::int64_t time = now();
    thread_state& thread = this_thread();
    locked([&] {
      if (thread.number == 0) thread.number = ++thread_count_;
      file_.add_span(span, thread.number, time - span.start);
      memory_.sample(file_, time);
      if (span.kind == span_kind::call) calls_.add_call(span, thread.label);
      const bool is_free = span.kind == span_kind::free && span.reason == wait_reason::free;
      if (span.kind != span_kind::wait && !span.has_hidden_wait && !is_free) return;
      trace_span cause = thread.call != nullptr ? thread.call->span() : span;
      if (cause.reason == wait_reason::none) cause.reason = span.reason;
      calls_.add_wait(cause, thread.label, time - span.start, !is_free);
    });
  }

  GPUCONTAINERS_DETAIL_COLD void note_memory(const holder& who,
                                             std::ptrdiff_t change) noexcept override {
    locked([&] { memory_.add(who, change, file_, now()); });
  }

 private:
  explicit process_profile(const char* pattern) : pattern_(pattern) {}

  static process_profile& kept() noexcept {
    return *static_cast<process_profile*>(this_process().profile);
  }

  [[nodiscard]] std::int64_t now() const noexcept {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count();
  }

  /// If the host's memory runs out, the profile ends and the program goes on.
  template <class Action>
  void locked(const Action& action) noexcept {
    if (has_ended_) return;
    const std::scoped_lock lock(mutex_);
    try {
      if (!has_ended_) action();
    } catch (...) {
      has_ended_ = true;
    }
  }

  GPUCONTAINERS_DETAIL_COLD void finish() noexcept {
    locked([this] {
      has_ended_ = true;
      memory_.sample(file_, now(), true);
      file_.close();
      std::string text =
          formatted("gpucontainers: a profile of %.3f s", static_cast<double>(now()) / 1e9);
      if (file_.is_sound()) text += formatted(", traced in %s", printable(file_.path()).c_str());
      if (file_.is_sound() && file_.resolution() != 0) {
        text += formatted(", whose end leaves out what took under %lld us",
                          static_cast<long long>(file_.resolution() / 1000));
      }
      text.append("\n").append(calls_.waits_summary()).append(memory_.summary());
      static_cast<void>(std::fputs(text.append(calls_.advice()).c_str(), stderr));
    });
  }

  const std::string pattern_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::atomic<bool> has_ended_{false};
  unsigned thread_count_ = 0;
  trace_file file_;
  call_tally calls_;
  memory_tracks memory_;
};

GPUCONTAINERS_RUNTIME_END
