// What the library keeps for each thread.
#pragma once

#include <gpucontainers/detail/runtime/activity.hpp>
#include <gpucontainers/detail/runtime/backend.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

namespace backend {
struct graph_tail;
}

class argument_marks;
class named_call;
class open_label;
class own_accounting;
class recording;
class scratch_source;
struct open_scope;

struct thread_state {
  activity counts;
  /// The innermost `capture`, `stream_scope` and `label_scope` that the user has opened.
  recording* capture = nullptr;
  /// A branch ends and resumes that capture, and CUDA then gives it a new `id` and perhaps another
  /// graph. The library goes on knowing it by its first.
  struct {
    unsigned long long id;
    unsigned long long known_as;
    backend::native_graph graph;
    /// The body of the innermost open branch, if there is one.
    backend::graph_tail* branch;
  } resumed{};
  open_scope* scope = nullptr;
  open_label* label = nullptr;
  unsigned no_wait_scopes = 0;
  /// What waited in one of those, until that is reported.
  const char* missed_wait = nullptr;
  /// The thread's place in the profile, from one.
  unsigned number = 0;

  /// The outermost call in progress, and in checked mode the views in its arguments.
  named_call* call = nullptr;
  const argument_marks* arguments = nullptr;
  /// The steps in progress that an exception would leave half done, or that could not pass one on.
  unsigned unfinished_steps = 0;

  // Code of Thrust's or of an allocator lies between the start of a call and ours that needs these.

  own_accounting* allocation = nullptr;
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

/// Takes a scope out of its thread's list. Scopes need not end in the order of their nesting.
template <class Scope>
void close_scope(Scope*& innermost, const Scope* scope) noexcept {
  Scope** link = &innermost;
  while (*link != nullptr && *link != scope) link = &(*link)->outer;
  if (*link != nullptr) *link = scope->outer;
}

GPUCONTAINERS_RUNTIME_END

namespace gpucontainers {

/// The calling thread's counts since it started. Never throws or waits.
inline activity thread_activity() noexcept { return detail_runtime::this_thread().counts; }

}  // namespace gpucontainers
