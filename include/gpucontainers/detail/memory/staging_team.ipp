// The threads that copy between pageable memory and the staging ring. They make no CUDA calls.
#pragma once

#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>

GPUCONTAINERS_RUNTIME_BEGIN

/// A thread that starts with its first job, and sleeps between jobs until the process ends.
class staging_worker {
 public:
  using job = void (*)(void*) noexcept;
  static constexpr unsigned count = 16;

  static staging_worker& at(unsigned index) {
    return this_process().staging_workers.get([] { return new staging_worker[count]; })[index];
  }

  /// False if it is another transfer's, or no thread can be started.
  GPUCONTAINERS_DETAIL_COLD bool try_start(job work, void* argument) noexcept {
    if (is_claimed_.exchange(true, std::memory_order_acquire)) return false;
    has_thread_ = has_thread_ || quietly([this] { std::thread([this] { serve(); }).detach(); });
    if (!has_thread_) {
      is_claimed_.store(false, std::memory_order_release);
      return false;
    }
    {
      const std::scoped_lock lock(mutex_);
      argument_ = argument;
      work_ = work;
    }
    wake_.notify_one();
    return true;
  }

  /// Waits for the job, which is about to end, and frees the worker for others.
  void join() noexcept {
    while (work_ != nullptr) std::this_thread::yield();
    is_claimed_.store(false, std::memory_order_release);
  }

 private:
  [[noreturn]] GPUCONTAINERS_DETAIL_COLD void serve() {
    for (std::unique_lock<std::mutex> lock(mutex_);; work_ = nullptr) {
      while (work_ == nullptr) wake_.wait(lock);
      work_.load()(argument_);
    }
  }

  std::atomic<bool> is_claimed_{false};
  bool has_thread_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<job> work_{nullptr};
  void* argument_ = nullptr;
};

/// The workers of one transfer. Its end waits for theirs.
class staging_team {
 public:
  staging_team(staging_worker::job work, void* argument) noexcept
      : work_(work), argument_(argument) {}
  staging_team(const staging_team&) = delete;
  staging_team& operator=(const staging_team&) = delete;
  ~staging_team() {
    for (std::size_t i = 0; i < size_; ++i) members_[i]->join();
  }

  /// Starts up to `wanted` workers. False if there is none to be had.
  bool try_start(std::size_t wanted) {
    for (unsigned i = 0; i < staging_worker::count && size_ < wanted; ++i) {
      staging_worker& each = staging_worker::at(i);
      if (each.try_start(work_, argument_)) members_[size_++] = &each;
    }
    return size_ != 0;
  }

 private:
  staging_worker::job work_;
  void* argument_;
  staging_worker* members_[staging_worker::count] = {};
  std::size_t size_ = 0;
};

GPUCONTAINERS_RUNTIME_END
