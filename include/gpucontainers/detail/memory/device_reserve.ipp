// All the memory that the library holds on one device, and how much of it may stay idle.
#pragma once

#include <gpucontainers/detail/memory/block_cache.hpp>
#include <gpucontainers/detail/memory/idle_allowance.hpp>
#include <gpucontainers/detail/memory/stream_caches.hpp>
#include <gpucontainers/detail/runtime/stream_record.ipp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>

GPUCONTAINERS_RUNTIME_BEGIN

/// The device must be current. Safe to share between threads.
class device_reserve : public device_memory {
 public:
  /// The device need not be current.
  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD pool_statistics statistics() override {
    mallocs_.trim(no_limit);  // Forgets what a reset took.
    return in_use_.statistics(reserved_bytes());
  }
  void reset_peak() noexcept override { in_use_.reset_peak(); }

  /// Gives back what it can with no wait. The device need not be current.
  GPUCONTAINERS_DETAIL_COLD void set_limit(std::size_t bytes) override {
    const std::scoped_lock lock(settings_);
    if (pool_ != nullptr) backend::set_release_threshold(pool_, bytes);
    limit_ = bytes;
    give_back_above(bytes);
  }

  /// The same.
  GPUCONTAINERS_DETAIL_COLD void set_memory_limit(std::size_t bytes) override {
    memory_limit_ = bytes;
    give_back_above(bytes);
  }

  GPUCONTAINERS_DETAIL_COLD void release() override {
    const device_guard guard(device_);
    wait_for_device();
    give_back_all(true);
  }

  /// Gives all idle memory back, just after a wait for the device. Only if it `is_thorough` does it
  /// reach what was freed on raw streams and on streams that are gone, by a wait that would spoil a
  /// capture on a raw non-blocking stream.
  GPUCONTAINERS_DETAIL_COLD void give_back_all(bool is_thorough) {
    mallocs_.trim(0);
    streams_.flush_all();
    if (pool_ != nullptr) {
      const bool sees_capture = !try_show_frees_of_own_streams();
      backend::trim_pool(pool_, 0);
      if (is_thorough && !sees_capture && pool_idle_bytes() != 0 &&
          !backend::is_capturing(backend::legacy_stream())) {
        backend::show_frees_to_pools();
        backend::trim_pool(pool_, 0);
      }
    }
    has_small_block_ = false;
    backend::free_small_block();
  }

  void handle(stream_event what, backend::native_stream stream) override {
    if (what == stream_event::destroying) return flush(stream);
    if (what == stream_event::scope_ended) return trim(false);
    if (streams_.freed_bytes.load(std::memory_order_relaxed) >= threshold::little_idle_bytes) {
      trim_without_waiting(stream);
    }
  }

  [[nodiscard]] std::size_t limit() const noexcept override { return limit_; }
  [[nodiscard]] std::size_t memory_limit() const noexcept override {
    return memory_limit_.load(std::memory_order_relaxed);
  }

 protected:
  explicit device_reserve(int device) : device_memory(device) {}
  ~device_reserve() = default;

  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::size_t reserved_bytes() const {
    return mallocs_.reserved_bytes() + (pool_ != nullptr ? backend::reserved_bytes(pool_) : 0);
  }

  [[nodiscard]] bool is_over_limit() const {
    const std::size_t limit = (std::min)(limit_.load(std::memory_order_relaxed), memory_limit());
    return limit != no_limit && reserved_bytes() > limit;
  }

  /// Gives idle memory back, with no wait, until the pool holds at most `bytes` or as near as it
  /// can.
  GPUCONTAINERS_DETAIL_COLD void give_back_above(std::size_t bytes) {
    if (pool_ == nullptr || statistics().reserved <= bytes) return;
    if (mallocs_.idle_bytes() != 0 || !streams_.is_empty()) empty_caches_in_order(bytes);
    backend::trim_pool(pool_, excess_over(bytes, mallocs_.reserved_bytes()));
  }

  /// Keeps within the memory limit, before a `cudaMalloc` of `bytes`. It may wait for the device.
  GPUCONTAINERS_DETAIL_COLD void make_room_for(std::size_t bytes) {
    const std::size_t most = excess_over(memory_limit(), bytes);
    if (reserved_bytes() <= most) return;
    mallocs_.trim(excess_over(mallocs_.idle_bytes(), reserved_bytes() - most));
    give_back_above(most);
  }

  /// Whether a block of that size could stay idle once it is freed.
  bool may_keep(std::size_t bytes) {
    const std::size_t idle = mallocs_.idle_bytes() + pool_idle_bytes();
    return has_caches_ && bytes <= excess_over(allowance(idle, true), idle);
  }

  /// The driver's answer takes as long as a small vector's whole life, so a recent one will do.
  std::size_t free_bytes(bool asks_afresh) {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    if (asks_afresh || now - asked_at_.load() > std::chrono::milliseconds(1)) {
      free_bytes_ = backend::free_device_bytes();
      asked_at_ = now;
    }
    return free_bytes_;
  }

  /// Brings idle memory within the allowance, and may wait for the device. A free that has just
  /// been queued on `stream` counts too.
  GPUCONTAINERS_DETAIL_COLD void trim(bool asks_afresh, backend::native_stream stream = nullptr) {
    if (streams_.was_full() || is_over_limit()) streams_.flush_all();
    const std::size_t pooled = pool_idle_bytes();
    const std::size_t allowed = allowance(mallocs_.idle_bytes() + pooled, asks_afresh);
    mallocs_.trim(allowed);
    const std::size_t left = excess_over(allowed, mallocs_.idle_bytes());
    if (pooled <= left) return;
    // The pool gives back only what it has seen freed.
    if (stream != nullptr) backend::synchronize(stream);
    streams_.flush_all();
    if (streams_.freed_bytes >= threshold::little_idle_bytes) {
      streams_.freed_bytes = 0;
      try_show_frees_of_own_streams();
    }
    trim_pool_to(left);
    mallocs_.trim(excess_over(allowed, pool_idle_bytes()));
  }

  /// memcheck does not see a wait through `cudaFree`, and would report the free that follows on
  /// `stream` as a race. It orders only the streams that exist behind this one.
  GPUCONTAINERS_DETAIL_COLD static void show_wait_to_sanitizer(backend::native_stream stream) {
    backend::synchronize(stream);
    if (try_show_frees_of_own_streams()) backend::show_frees_to_pools();
  }

  GPUCONTAINERS_DETAIL_COLD void keep_small_block() noexcept {
    has_small_block_ = true;
    if (has_caches_) quietly(backend::keep_small_block);
  }

  const bool has_caches_ = !backend::device_is_host && !bypasses_caches();
  std::atomic<bool> has_small_block_{false};
  stream_caches streams_;
  block_cache mallocs_{block_source::cached_malloc};
  blocks_in_use in_use_{memory_space::device};

 private:
  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::size_t pool_idle_bytes() {
    const std::size_t reserved = pool_ != nullptr ? backend::reserved_bytes(pool_) : 0;
    return reserved != 0 ? excess_over(reserved, backend::used_bytes(pool_)) + streams_.idle_bytes()
                         : 0;
  }

  /// `idle_allowance`, asking the driver only for the facts that it will use.
  GPUCONTAINERS_DETAIL_COLD std::size_t allowance(std::size_t idle, bool asks_afresh) {
    pool_facts pool{limit_, 0, idle, 0, memory_limit()};
    if (pool.limit != no_limit || pool.memory_limit != no_limit) pool.reserved = reserved_bytes();
    if (pool.limit == no_limit && (idle != 0 || asks_afresh)) pool.free = free_bytes(asks_afresh);
    return idle_allowance(pool);
  }

  /// The pool keeps at least what it is told to, in large pieces.
  void trim_pool_to(std::size_t idle) {
    backend::trim_pool(pool_, backend::used_bytes(pool_) + idle / 2);
  }

  /// Frees the blocks that `stream` keeps, in its order.
  void flush(backend::native_stream stream) {
    if (!streams_.is_empty() && !backend::is_capturing(stream)) streams_.flush(stream);
  }

  /// Only a wait shows the driver the frees that are queued on a stream. They take it microseconds,
  /// so any longer means that it has other work or follows another stream, and they are left.
  static void complete_frees(backend::native_stream stream) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (!backend::is_done(stream)) {
      if (std::chrono::steady_clock::now() > deadline) return;
    }
    show_frees_of(stream);
  }

  /// Waits for a stream that is idle, which a `no_wait_scope` need not hear of.
  static void show_frees_of(backend::native_stream stream) {
    const scoped_value<unsigned> unheard(this_thread().no_wait_scopes, 0);
    backend::synchronize(stream);
  }

  /// Waits for each `stream` that is idle, which shows the pool its frees. False if one is
  /// captured.
  GPUCONTAINERS_DETAIL_COLD static bool try_show_frees_of_own_streams() {
    bool sees_capture = this_thread().capture != nullptr;
    detail::for_each_own_stream([&](backend::native_stream each) {
      if (backend::is_capturing(each)) {
        sees_capture = true;
      } else if (backend::is_done(each)) {
        show_frees_of(each);
      }
    });
    return !sees_capture;
  }

  /// As much of `trim` as can be done through `stream`, which has just been awaited.
  GPUCONTAINERS_DETAIL_COLD void trim_without_waiting(backend::native_stream stream) {
    const bool asks_afresh = streams_.freed_bytes.exchange(0) >= threshold::fresh_query_bytes;
    if (pool_ == nullptr || backend::is_capturing(stream)) return;
    const std::size_t idle = mallocs_.idle_bytes() + pool_idle_bytes();
    const std::size_t allowed = allowance(idle, asks_afresh);
    if (idle > allowed) {
      streams_.flush(stream);
      mallocs_.trim_on(stream, allowed);
      complete_frees(stream);
      trim_pool_to(excess_over(allowed, mallocs_.idle_bytes()));
      mallocs_.trim_on(stream, excess_over(allowed, pool_idle_bytes()));
      complete_frees(stream);
    }
    // Other streams may have frees still to come, so the next wait looks again.
    const pool_statistics now = in_use_.statistics(reserved_bytes());
    if (excess_over(now.reserved, now.in_use) > allowed + threshold::little_idle_bytes) {
      streams_.freed_bytes += threshold::little_idle_bytes;
    }
  }

  /// Leaves out the blocks of raw streams, which may be gone.
  GPUCONTAINERS_DETAIL_COLD void empty_caches_in_order(std::size_t most_bytes) {
    const device_guard guard(device_);
    auto* const legacy = backend::legacy_stream();
    if (backend::is_capturing(legacy)) return;
    const bool is_idle = backend::is_done(legacy);
    flush(legacy);
    detail::for_each_own_stream([this](backend::native_stream each) { flush(each); });
    const std::size_t idle = mallocs_.idle_bytes() + pool_idle_bytes();
    mallocs_.trim_on(legacy, excess_over(most_bytes, excess_over(reserved_bytes(), idle)));
    if (is_idle) show_frees_of(legacy);
  }

  std::atomic<std::size_t> limit_{no_limit};
  std::atomic<std::size_t> memory_limit_{no_limit};
  std::mutex settings_;
  std::atomic<std::size_t> free_bytes_{0};
  std::atomic<std::chrono::steady_clock::duration> asked_at_{};
};

GPUCONTAINERS_RUNTIME_END
