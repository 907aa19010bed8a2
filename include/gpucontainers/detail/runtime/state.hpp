// All that is global: one object for the process, and one for each thread.
#pragma once

#include <gpucontainers/detail/runtime/activity.hpp>
#include <gpucontainers/detail/runtime/survey_history.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

// The type behind cudaStream_t, so that streams have the same interface on both back ends.
struct CUstream_st;

GPUCONTAINERS_NAMESPACE_BEGIN

class block_pool;
class device_pool;

namespace detail {

class address_table;
class device_memory;
class pending_work;
class recording;
class scratch_source;
class staging_block;
class staging_worker;
struct edge_fence;
struct graph_operand_table;
struct open_scope;
struct owned_call;
struct pending_work_table;
struct small_block;
struct stream_table;

/// An object or an array that is never destroyed, so that containers with static storage can
/// outlive `main`.
template <class T>
class on_first_use {
 public:
  /// `make()` returns it from `new`.
  template <class Make>
  T* get(const Make& make) {
    T* const found = find();
    return found != nullptr ? found : create(make);
  }

  /// Null until it is made.
  [[nodiscard]] T* find() const noexcept { return made_.load(std::memory_order_acquire); }

 private:
  template <class Make>
  GPUCONTAINERS_DETAIL_COLD T* create(const Make& make) {
    const std::scoped_lock lock(mutex_);
    if (made_ == nullptr) made_ = make();
    return made_;
  }

  std::atomic<T*> made_{nullptr};
  std::mutex mutex_;
};

/// The same for each of `count` devices.
template <class T>
class per_device {
 public:
  template <class Make>
  T* get(int device, int count, const Make& make) {
    const auto make_all = [count] { return new on_first_use<T>[static_cast<std::size_t>(count)]; };
    return all_.get(make_all)[device].get(make);
  }

  [[nodiscard]] T* find(int device) const noexcept {
    return all_.find() != nullptr ? all_.find()[device].find() : nullptr;
  }

 private:
  on_first_use<on_first_use<T>> all_;
};

/// The moments at which a stream's idle memory can go back.
enum class stream_event : std::uint8_t { waited, scope_ended, destroying };

/// A Windows DLL, and a shared object that the loader keeps apart, has one of its own.
struct process_state {
  on_first_use<stream_table> streams;
  /// What `retire` could not free yet.
  std::atomic<owned_call*> retired{nullptr};
  /// Set for good once managed memory is allocated on a device without concurrent access to it.
  std::atomic<bool> managed_needs_idle_device{false};
  per_device<small_block> small_blocks;

  per_device<edge_fence> edge_fences;
  on_first_use<pending_work_table> pending_work_blocks;
  on_first_use<graph_operand_table> graph_operands;
  /// See `default_stream_use`.
  std::atomic<int> default_stream_users{0};
  std::atomic<int> barring_captures{0};

  on_first_use<address_table> blocks;
  per_device<device_memory> devices;
  per_device<device_pool> device_pools;
  on_first_use<block_pool> pinned_pool;
  on_first_use<block_pool> managed_pool;
  /// The addresses that `virtual_allocator` holds.
  std::atomic<std::size_t> reserved_addresses{0};
  /// These two reach code in higher folders, which sets them once it has something to do.
  std::atomic<void (*)(stream_event, CUstream_st*) noexcept> on_stream_event{nullptr};
  std::atomic<void (*)(int owner, int peer)> grant_mapped_ranges{nullptr};

  on_first_use<staging_block> staging_blocks;
  on_first_use<staging_worker> staging_workers;
  /// Negative until the program sets it.
  std::atomic<int> transfer_threads{-1};

  /// Checked mode's `view_stamp`s.
  std::atomic<std::uint64_t> issued_stamps{0};
  on_first_use<std::atomic<std::uint64_t>> withdrawn_stamps;
};

struct thread_state {
  activity counts;
  /// The innermost `capture` and `stream_scope`.
  recording* capture = nullptr;
  open_scope* scope = nullptr;
  /// What stands in for the pool during a Thrust call, if anything does.
  scratch_source* scratch = nullptr;
  /// See `process_guard`.
  process_state* borrowed_process = nullptr;
  /// While a container calls its allocator: its stream, if it has found that not to be captured.
  CUstream_st* uncaptured_stream = nullptr;
  /// Whether the thread has been given a CUDA context.
  bool is_attached = false;
  bool uses_default_stream = false;
  /// Thrust takes `&*it` on the host, which must not wait as a read would.
  bool is_in_thrust_call = false;
  survey_history sorts;
};

GPUCONTAINERS_DETAIL_SHARED inline thread_state& this_thread() noexcept {
  thread_local thread_state state;
  return state;
}

GPUCONTAINERS_DETAIL_SHARED GPUCONTAINERS_DETAIL_OUTLINED inline process_state&
this_process() noexcept {
  // On the heap, so that it outlives a shared object that is unloaded before its blocks are freed.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a program cannot start without it
  static auto* const own = new process_state;
  process_state* const borrowed = this_thread().borrowed_process;
  return borrowed != nullptr ? *borrowed : *own;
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

/// Makes `this_process()` the state that a block or a stream was made under, so that it finds its
/// pool or its table from any DLL.
struct process_guard : scoped_value<process_state*> {
  explicit process_guard(process_state* home) noexcept
      : scoped_value(this_thread().borrowed_process, home) {}
};

inline void count_transfer(std::size_t bytes) noexcept {
  ++this_thread().counts.transfers;
  this_thread().counts.transferred_bytes += bytes;
}

/// Tells the memory of the current device, which is the stream's.
inline void announce(stream_event what, CUstream_st* stream) noexcept {
  if (const auto listener = this_process().on_stream_event.load()) listener(what, stream);
}

}  // namespace detail

/// The calling thread's counts since it started. Never throws or waits.
inline activity thread_activity() noexcept { return detail::this_thread().counts; }

GPUCONTAINERS_NAMESPACE_END
