// All that the library keeps for the whole process. Only the runtime's bodies include this.
#pragma once

#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <system_error>

GPUCONTAINERS_RUNTIME_BEGIN

class block_table;
class device_memory;
class fault_table;
class host_memory;
class label_table;
class life_words;
class staging_block;
class staging_worker;
class tracer;
class use_log;
struct edge_fence;
struct stream_table;
struct unique_function;
namespace backend {
struct small_block;
}  // namespace backend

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

/// The same for each device.
template <class T>
class per_device {
 public:
  template <class Make>
  T* get(int device, const Make& make) {
    const auto make_all = [] {
      return new on_first_use<T>[static_cast<std::size_t>(backend::device_count())];
    };
    return all_.get(make_all)[device].get(make);
  }

  /// That of the current device, or null. It starts no CUDA context.
  [[nodiscard]] T* find_current() const {
    return all_.find() != nullptr ? all_.find()[backend::current_device()].find() : nullptr;
  }

  /// Visits those that have been made.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int device = 0; all_.find() != nullptr && device < backend::device_count(); ++device) {
      if (T* const made = all_.find()[device].find()) visit(*made);
    }
  }

 private:
  on_first_use<on_first_use<T>> all_;
};

struct cuda_error_category final : std::error_category {
  [[nodiscard]] const char* name() const noexcept override { return "cuda"; }
  [[nodiscard]] std::string message(int code) const override { return backend::error_text(code); }
};

struct process_state {
  /// Leads every module to the `thread_local` of the one that made this state.
  thread_state& (*const state_of_thread)() noexcept = []() noexcept -> thread_state& {
    thread_local thread_state state;
    return state;
  };
  cuda_error_category errors;
  tracer* profile = nullptr;
  std::atomic<tracer*> nvtx{nullptr};
  on_first_use<label_table> labels;
  /// These two exist once a container of a checked file has had a block.
  on_first_use<use_log> checked_uses;
  on_first_use<life_words> checked_lives;

  on_first_use<stream_table> streams;
  per_device<edge_fence> edge_fences;
  on_first_use<fault_table> faults;
  /// See `default_stream_use`.
  std::atomic<int> default_stream_users{0};
  std::atomic<int> barring_captures{0};

  on_first_use<block_table> blocks;
  per_device<device_memory> devices;
  per_device<backend::small_block> small_blocks;
  on_first_use<host_memory> pinned_pool;
  on_first_use<host_memory> managed_pool;
  /// The frees that `retire` has put off.
  std::atomic<unique_function*> retired{nullptr};
  /// Set for good once managed memory is allocated on a device without concurrent access to it.
  std::atomic<bool> managed_needs_idle_device{false};
  /// The addresses that `virtual_allocator` holds.
  std::atomic<std::size_t> reserved_addresses{0};

  on_first_use<staging_block> staging_blocks;
  on_first_use<staging_worker> staging_workers;
  /// Negative until the program sets it.
  std::atomic<int> transfer_threads{-1};
};

/// The same object in the program and in all its shared objects. It is never destroyed.
GPUCONTAINERS_DETAIL_UNSHARED process_state& this_process() noexcept;

GPUCONTAINERS_RUNTIME_END
