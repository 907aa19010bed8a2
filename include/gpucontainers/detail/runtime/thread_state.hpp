// What the library keeps for each thread.
#pragma once

#include <gpucontainers/detail/runtime/activity.hpp>
#include <gpucontainers/detail/runtime/backend.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

class recording;
class scratch_source;
struct open_scope;

struct thread_state {
  activity counts;
  /// The innermost `capture` and `stream_scope` that the user has opened.
  recording* capture = nullptr;
  open_scope* scope = nullptr;

  // Thrust's code lies between the start of a call and our code that needs these.

  /// What stands in for the pool, if the call's policy has an allocator.
  scratch_source* scratch = nullptr;
  /// Thrust takes `&*it` on the host, which must not wait as a read would. So does `layout_of`.
  bool only_takes_addresses = false;
  /// Whether an outer call holds a `default_stream_use`.
  bool uses_default_stream = false;
};

/// The same object in the program and in all its shared objects.
thread_state& this_thread() noexcept;

inline void count_transfer(std::size_t bytes) noexcept {
  activity& counts = this_thread().counts;
  ++counts.transfers;
  counts.transferred_bytes += bytes;
}

/// Gives a variable a value for one scope.
template <class T>
class scoped_value {
 public:
  scoped_value(T& variable, T value) noexcept
      : variable_(variable), outer_(std::exchange(variable, value)) {}
  scoped_value(const scoped_value&) = delete;
  scoped_value& operator=(const scoped_value&) = delete;
  ~scoped_value() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

/// Opens and closes a range on a profiler's timeline.
struct trace_hooks {
  void (*push)(const char* name);
  void (*pop)();
};

/// From now on the driver's allocations, transfers and frees are shown through `hooks`.
void trace_with(const trace_hooks& hooks) noexcept;

GPUCONTAINERS_RUNTIME_END

namespace gpucontainers {

/// The calling thread's counts since it started. Never throws or waits.
inline activity thread_activity() noexcept { return detail_runtime::this_thread().counts; }

}  // namespace gpucontainers
