// Naming what a thread is doing: for the profile, for NVTX and for `no_wait_scope`.
#pragma once

#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

struct holder;

enum class span_kind : std::uint8_t { label, call, wait, transfer, allocation, free };

/// Why the host waits, which tells the remedy.
enum class wait_reason : std::uint8_t {
  none,
  blocking_call,  ///< The call has no stream to leave its work on.
  result,         ///< It hands the host a value that the device computed.
  transfer,       ///< It copies to or from pageable memory, or the CPU is about to use elements.
  free,           ///< Memory is freed with no stream.
  request,        ///< The program asked for the wait.
};

enum class call_subject : std::uint8_t {
  ours,
  one_element,
  /// An algorithm of Thrust's, with a container of ours among its arguments or with none.
  thrust,
  thrust_alone,
};

/// One stretch of a thread's time.
struct trace_span {
  span_kind kind;
  /// Outlives the span.
  const char* name;
  wait_reason reason = wait_reason::none;
  call_subject subject = call_subject::ours;
  /// Whether Thrust made the wait of this call, where the library could not time it.
  bool has_hidden_wait = false;
  std::size_t bytes = 0;
  /// For the profile, in nanoseconds.
  std::int64_t start = 0;
};

/// Hears of every thread's spans, and of the memory that is held. It is never destroyed.
class GPUCONTAINERS_DETAIL_SHARED tracer {
 public:
  virtual void begin(trace_span& span) noexcept = 0;
  virtual void end(const trace_span& span) noexcept = 0;
  virtual void note_memory(const holder& /*who*/, std::ptrdiff_t /*change*/) noexcept {}

 protected:
  ~tracer() = default;
};

/// A process has at most one of each.
struct tracers {
  tracer* profile = nullptr;
  tracer* nvtx = nullptr;
};

/// From now on, spans are also shown through `ranges`.
void trace_with_nvtx(tracer& ranges) noexcept;

/// Shows one scope to the tracers, if there are any.
class traced {
 public:
  explicit traced(const trace_span& span) noexcept;
  traced(const traced&) = delete;
  traced& operator=(const traced&) = delete;
  ~traced() {
    if (by_.profile != nullptr || by_.nvtx != nullptr) end();
  }

  /// One of the driver's transfers, allocations or frees.
  static traced transfer(std::size_t bytes) noexcept { return of(span_kind::transfer, bytes); }
  static traced allocation(std::size_t bytes) noexcept { return of(span_kind::allocation, bytes); }
  static traced free() noexcept { return of(span_kind::free, 0); }

 protected:
  /// Shows nothing until `begin`.
  traced(span_kind kind, const char* name) noexcept : span_{kind, name} {}
  void begin() noexcept;

  trace_span span_;

 private:
  static traced of(span_kind kind, std::size_t bytes) noexcept;
  void end() const noexcept;

  tracers by_;
};

/// The extent of a call as the user knows it. Of nested ones, the outermost gives its name to all.
class named_call : traced {
 public:
  /// Throws for an earlier wait in a `no_wait_scope`, and as `refuse_wait` does if there is a
  /// `reason`.
  explicit named_call(const char* name, wait_reason reason = wait_reason::none,
                      call_subject subject = call_subject::ours, bool hears = true);
  ~named_call();

  /// From here on the call may have changed something, so no wait in it is refused.
  void begin_changes() noexcept {
    has_begun_ = true;
    ++thread_.unfinished_steps;
  }

  void end_changes() noexcept {
    if (std::exchange(has_begun_, false)) --thread_.unfinished_steps;
  }

  /// Unless it `hears`, or if it is Thrust's, a call leaves its stream's faults to the next.
  [[nodiscard]] bool hears_faults() const noexcept { return hears_; }
  [[nodiscard]] const trace_span& span() const noexcept { return span_; }
  [[nodiscard]] thread_state& thread() const noexcept { return thread_; }
  /// Whether the thread has waited since the call began.
  [[nodiscard]] bool has_waited() const noexcept { return thread_.counts.waits != waits_before_; }

 private:
  friend void refuse_wait(const char* action, wait_reason reason);

  thread_state& thread_;
  std::size_t waits_before_;
  bool hears_ = true;
  bool has_begun_ = false;
};

/// A call that asks about a fault or withdraws one, and so must not throw it.
inline named_call not_hearing(const char* name, wait_reason reason = wait_reason::none) {
  return named_call(name, reason, call_subject::ours, false);
}

/// For a step that is about to wait. In a `no_wait_scope` it throws, unless that would leave
/// something half done: then the wait goes ahead, and is reported later.
void refuse_wait(const char* action, wait_reason reason);

/// Throws, once, for a wait in a `no_wait_scope` that could not be refused.
void report_missed_wait();

/// The extent of a wait of the host. `what` names it if no call does.
class host_wait : traced {
 public:
  explicit host_wait(const char* what, wait_reason reason = wait_reason::none) noexcept;

  /// The driver's frees wait for the device too, but mostly follow a wait that has been counted.
  static host_wait in_free() noexcept { return host_wait(); }

 private:
  host_wait() noexcept;
};

GPUCONTAINERS_RUNTIME_END
