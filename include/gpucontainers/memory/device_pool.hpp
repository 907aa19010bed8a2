// The pool of device memory behind `device_allocator` and Thrust's scratch space.
#pragma once

#include <gpucontainers/memory/detail/device_memory.hpp>
#include <gpucontainers/runtime/detail/call.hpp>
#include <gpucontainers/runtime/stream.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>

namespace gpucontainers {
namespace detail {

/// Set by `virtual_allocator`'s first block, so that other programs do not compile its tables.
GPUCONTAINERS_DETAIL_SHARED inline std::atomic<void (*)(int owner, int peer)> grant_mapped_ranges{};

}  // namespace detail

/// A snapshot of a pool, in bytes.
struct pool_statistics {
  std::size_t in_use = 0;    ///< Handed out and not yet given back.
  std::size_t peak = 0;      ///< The highest `in_use` since the start or `reset_peak()`.
  std::size_t reserved = 0;  ///< Taken from the system, whether in use or kept for reuse.
};

/// The library's memory on one device. Callers that name no stream get whole `cudaMalloc` blocks
/// from a cache. The others get blocks of a driver pool of its own, where the device has pools; the
/// default pool is left alone. Either form of `deallocate` takes either kind. Safe to share between
/// threads.
///
///     device_pool::current().set_retention_limit(1 << 30);
class GPUCONTAINERS_DETAIL_SHARED device_pool {
 public:
  device_pool(const device_pool&) = delete;
  device_pool& operator=(const device_pool&) = delete;

  /// The pool of `device`, made on first use. Throws `std::out_of_range` for a device that does
  /// not exist, and `cuda_error`. Never waits.
  GPUCONTAINERS_DETAIL_OUTLINED static device_pool& of(int device) {
    // Never destroyed, so that containers with static storage can outlive main.
    static const int count = detail::backend::device_count();
    static auto* const pools = new std::atomic<device_pool*>[static_cast<std::size_t>(count)] {};
    if (device < 0 || device >= count) {
      detail::throw_error<std::out_of_range>("there is no device %d among %d", device, count);
    }
    std::atomic<device_pool*>& pool = pools[device];
    if (pool.load(std::memory_order_acquire) == nullptr) {
      static std::mutex creation;
      const std::scoped_lock lock(creation);
      if (pool == nullptr) pool = new device_pool(device, count);
    }
    return *pool.load(std::memory_order_acquire);
  }

  /// The pool of the current device. Throws `cuda_error`. Never waits.
  static device_pool& current() { return of(detail::backend::current_device()); }

  /// A block that work queued on `stream` from now on may use; null for no bytes. Waits for the
  /// device only when memory has run out. Throws `out_of_memory`, `std::length_error`,
  /// `std::invalid_argument` for an alignment that is no power of two, and `cuda_error`.
  [[nodiscard]] void* allocate(stream_ref stream, std::size_t bytes,
                               std::size_t alignment = alignof(std::max_align_t)) {
    return allocate_for(
        note_of(stream).is_blocking ? requester::blocking : requester::stream_ordered, stream,
        bytes, alignment);
  }

  /// Gives a block back behind the work now in `stream`. The size and the alignment must be those
  /// it was asked for. Never throws. Waits only on a device without pools.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate(
      stream_ref stream, void* block, std::size_t bytes,
      std::size_t alignment = alignof(std::max_align_t)) noexcept {
    if (block == nullptr || detail::backend::is_exiting()) return;
    detail::quietly([&] {
      const detail::device_guard guard(device_);
      if (auto* const graph = detail::recording::of(stream)) {
        return graph->keep(stream, block, bytes, alignment);
      }
      in_use_.fetch_sub(detail::padded_bytes(bytes, alignment), std::memory_order_relaxed);
      memory_.deallocate(stream, block, bytes, alignment);
    });
  }

  /// A whole `cudaMalloc` block, which any stream may use at once. Waits for the default stream,
  /// and throws as the stream form does.
  [[nodiscard]] void* allocate_sync(std::size_t bytes,
                                    std::size_t alignment = alignof(std::max_align_t)) {
    const detail::queue blocking = detail::queue::blocking_on(device_);
    void* block = nullptr;
    detail::rollback give_back([&] { deallocate(blocking.stream(), block, bytes, alignment); });
    detail::run_call(blocking,
                     [&] { block = allocate(blocking.allocator_stream(), bytes, alignment); });
    give_back.dismiss();
    return block;
  }

  /// Waits for the whole device, then gives a block back. Never throws.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate_sync(
      void* block, std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) noexcept {
    if (block == nullptr || detail::backend::is_exiting()) return;
    detail::quietly([&] {
      const detail::device_guard guard(device_);
      if (detail::try_wait_for_device()) {
        return deallocate(detail::queue::blocking_on(device_).stream_for_free(false), block, bytes,
                          alignment);
      }
      defer_deallocate(*this, block, bytes, alignment);
    });
  }

  /// Throws `cuda_error`. Never waits.
  [[nodiscard]] pool_statistics statistics() const {
    memory_.forget_idle_dead();
    return {in_use_, peak_, memory_.reserved_bytes()};
  }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept { peak_ = in_use_.load(); }

  /// The size above which the pool gives idle memory back. At first it is `SIZE_MAX`, which stands
  /// for no limit: each blocking free then brings idle memory under an eighth of the device's free
  /// and idle memory together. Never throws or waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return memory_.limit(); }

  /// Above `bytes`, idle memory goes back now, or behind busy streams, and at each later blocking
  /// free; that of the driver's pool at each later wait too. Throws `cuda_error`. Never waits.
  void set_retention_limit(std::size_t bytes) { memory_.set_limit(bytes); }

  /// Waits for the device, then gives all idle memory back. Throws `cuda_error`.
  GPUCONTAINERS_DETAIL_COLD void release() {
    const detail::device_guard guard(device_);
    detail::wait_for_device();
    memory_.release();
  }

  /// Lets kernels on `peer` use this device's pooled, virtual and `cudaMalloc` memory, old and new,
  /// until either is reset. Copies need no grant. Throws `std::invalid_argument` if the two
  /// GPUs have no link, `std::out_of_range` and `cuda_error`. May wait for the device.
  void grant_access(int peer) {
    of(peer);
    if (peer == device_) return;
    // An impossible grant on an unused pool succeeds, and breaks the next allocation.
    if (!detail::backend::can_access_peer(peer, device_)) {
      detail::throw_error<std::invalid_argument>("device %d cannot access the memory of device %d",
                                                 peer, device_);
    }
    const detail::device_guard guard(peer);
    detail::backend::grant_access(get(), device_, peer);
    is_granted_[peer] = true;
    if (const auto grant = detail::grant_mapped_ranges.load()) grant(device_, peer);
  }

  /// Whether `peer` is this device or was granted access. Never throws or waits.
  [[nodiscard]] bool is_accessible_from(int peer) const noexcept {
    return peer == device_ || (0 <= peer && peer < device_count_ && is_granted_[peer]);
  }

  /// Whether there is a driver pool; the host back end has none. Never throws or waits.
  [[nodiscard]] bool is_pooled() const noexcept { return get() != nullptr; }

  /// The `cudaMemPool_t`, or null. Never throws or waits.
  [[nodiscard]] detail::backend::native_pool get() const noexcept { return memory_.pool(); }

 private:
  using requester = detail::requester;

  GPUCONTAINERS_DETAIL_COLD friend void defer_deallocate(device_pool& pool, void* block,
                                                         std::size_t bytes, std::size_t alignment) {
    detail::defer(
        [&pool, block, bytes, alignment] { pool.deallocate_sync(block, bytes, alignment); });
  }

  /// A block of the driver's pool outlives `cudaDeviceReset`. Freeing it now would start a new
  /// context in a program that is most likely about to end, so that is left to its next use of the
  /// device.
  GPUCONTAINERS_DETAIL_COLD friend void deallocate_after_reset(device_pool& pool, void* block,
                                                               std::size_t bytes,
                                                               std::size_t alignment) {
    if (!pool.memory_.try_forget(block)) return defer_deallocate(pool, block, bytes, alignment);
    pool.in_use_ -= detail::padded_bytes(bytes, alignment);
  }

  /// Temporary memory for one call, to be freed by the stream form.
  friend void* allocate_scratch(device_pool& pool, stream_ref stream, std::size_t bytes,
                                std::size_t alignment) {
    const bool is_default = stream.get() == detail::backend::legacy_stream() ||
                            detail::backend::is_per_thread(stream.get());
    return pool.allocate_for(is_default ? requester::scratch : requester::stream_ordered, stream,
                             bytes, alignment);
  }

  GPUCONTAINERS_DETAIL_COLD device_pool(int device, int device_count)
      : device_(device),
        device_count_(device_count),
        memory_(device),
        is_granted_(new std::atomic<bool>[static_cast<std::size_t>(device_count)] {}) {
    flush_streams_at_their_end();
  }

  /// Until the shared object that holds this code is unloaded.
  GPUCONTAINERS_DETAIL_UNSHARED static void flush_streams_at_their_end() noexcept {
    static const detail::rollback unhook([] { detail::stream_record::before_destroy = nullptr; });
    detail::stream_record::before_destroy = [](int owner, detail::backend::native_stream stream) {
      const detail::device_guard guard(owner);
      of(owner).memory_.flush(stream);
    };
  }

  GPUCONTAINERS_DETAIL_OUTLINED void* allocate_for(requester who, stream_ref stream,
                                                   std::size_t bytes, std::size_t alignment) {
    detail::check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const detail::device_guard guard(device_);
    if (auto* const graph = detail::recording::of(stream)) {
      return graph->allocate(stream, bytes, alignment);
    }
    const std::size_t padded = detail::padded_bytes(bytes, alignment);
    void* const block = memory_.try_allocate(stream, bytes, alignment, who);
    if (block == nullptr) throw_out_of_memory(padded);
    const std::size_t used = in_use_.fetch_add(padded, std::memory_order_relaxed) + padded;
    std::size_t peak = peak_.load(std::memory_order_relaxed);
    while (peak < used && !peak_.compare_exchange_weak(peak, used, std::memory_order_relaxed)) {
    }
    return block;
  }

  [[noreturn]] GPUCONTAINERS_DETAIL_COLD void throw_out_of_memory(std::size_t bytes) const {
    throw out_of_memory("device", bytes, detail::backend::free_device_bytes(), device_);
  }

  int device_;
  int device_count_;
  mutable detail::device_memory memory_;  // Counting it forgets what a reset took.
  std::atomic<std::size_t> in_use_{0};
  std::atomic<std::size_t> peak_{0};
  std::atomic<bool>* is_granted_;  // One for each device. Like the pool, never destroyed.
};

}  // namespace gpucontainers
