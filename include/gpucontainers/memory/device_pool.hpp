// The pool of device memory behind `device_allocator` and Thrust's scratch space.
#pragma once

#include <gpucontainers/memory/detail/alignment.hpp>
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

/// The library's own driver pool on one device; the device's default pool is left alone. Where a
/// device has no pools, each block comes from `cudaMalloc`. Safe to share between threads.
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
  [[nodiscard]] GPUCONTAINERS_DETAIL_OUTLINED void* allocate(
      stream_ref stream, std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
    detail::check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const detail::device_guard guard(device_);
    const std::size_t padded = detail::padded_bytes(bytes, alignment);
    void* block = try_allocate(stream, padded);
    if (block == nullptr) block = allocate_after_release(stream, padded);
    detail::rollback give_back([&] { free_block(stream, block); });
    void* const aligned = detail::block_starts::align(block, alignment);
    give_back.dismiss();
    const std::size_t used = in_use_.fetch_add(padded, std::memory_order_relaxed) + padded;
    std::size_t peak = peak_.load(std::memory_order_relaxed);
    while (peak < used && !peak_.compare_exchange_weak(peak, used, std::memory_order_relaxed)) {
    }
    return aligned;
  }

  /// Gives a block back behind the work now in `stream`, with the size and alignment it was asked
  /// for. Never throws. Waits for `stream` only on a device without pools.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate(
      stream_ref stream, void* block, std::size_t bytes,
      std::size_t alignment = alignof(std::max_align_t)) noexcept {
    if (block == nullptr || detail::backend::is_exiting()) return;
    in_use_.fetch_sub(detail::padded_bytes(bytes, alignment), std::memory_order_relaxed);
    detail::quietly([&] {
      const detail::device_guard guard(device_);
      free_block(stream, detail::block_starts::take(block, alignment));
    });
  }

  /// A block that any stream may use at once. Waits for the default stream, and throws as the
  /// stream form does.
  [[nodiscard]] void* allocate_sync(std::size_t bytes,
                                    std::size_t alignment = alignof(std::max_align_t)) {
    const detail::queue blocking = detail::queue::blocking_on(device_);
    void* block = nullptr;
    detail::rollback give_back([&] { deallocate(blocking.stream(), block, bytes, alignment); });
    detail::run_call(blocking, [&] { block = allocate(blocking.stream(), bytes, alignment); });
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
        return deallocate(detail::stream_after_wait(stream_ref()), block, bytes, alignment);
      }
      defer_deallocate(*this, block, bytes, alignment);
    });
  }

  /// Throws `cuda_error`. Never waits.
  [[nodiscard]] pool_statistics statistics() const {
    const std::size_t used = in_use_;
    return {used, peak_, is_pooled() ? detail::backend::reserved_bytes(handle_) : used};
  }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept { peak_ = in_use_.load(); }

  /// The size above which the pool gives idle memory back. Unlimited at first. Never throws or
  /// waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return retention_limit_; }

  /// Above `bytes`, idle memory goes back now and at each later wait for a stream, an event or the
  /// device. Throws `cuda_error`. Never waits.
  void set_retention_limit(std::size_t bytes) {
    const std::scoped_lock lock(settings_);
    if (is_pooled()) {
      detail::backend::set_release_threshold(handle_, bytes);
      detail::backend::trim_pool(handle_, bytes);
    }
    retention_limit_ = bytes;
  }

  /// Waits for the device, then gives all idle memory back. Throws `cuda_error`.
  GPUCONTAINERS_DETAIL_COLD void release() {
    const detail::device_guard guard(device_);
    detail::wait_for_device();
    trim();
  }

  /// Lets kernels on `peer` use this device's pooled, virtual and `cudaMalloc` memory, old and new,
  /// for the rest of the process. Copies need no grant. Throws `std::invalid_argument` if the two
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
    detail::backend::grant_access(handle_, device_, peer);
    is_granted_[peer] = true;
    if (const auto grant = detail::grant_mapped_ranges.load()) grant(device_, peer);
  }

  /// Whether `peer` is this device or was granted access. Never throws or waits.
  [[nodiscard]] bool is_accessible_from(int peer) const noexcept {
    return peer == device_ || (0 <= peer && peer < device_count_ && is_granted_[peer]);
  }

  /// False where blocks come from `cudaMalloc`, and on the host back end. Never throws or waits.
  [[nodiscard]] bool is_pooled() const noexcept { return handle_ != nullptr; }

  /// The `cudaMemPool_t`, or null. Never throws or waits.
  [[nodiscard]] detail::backend::native_pool get() const noexcept { return handle_; }

 private:
  GPUCONTAINERS_DETAIL_COLD friend void defer_deallocate(device_pool& pool, void* block,
                                                         std::size_t bytes, std::size_t alignment) {
    detail::defer(
        [&pool, block, bytes, alignment] { pool.deallocate_sync(block, bytes, alignment); });
  }

  GPUCONTAINERS_DETAIL_COLD device_pool(int device, int device_count)
      : device_(device),
        device_count_(device_count),
        handle_(detail::backend::create_pool(device)),
        is_granted_(new std::atomic<bool>[static_cast<std::size_t>(device_count)] {}) {}

  GPUCONTAINERS_DETAIL_OUTLINED void* try_allocate(stream_ref stream, std::size_t bytes) {
    return is_pooled() ? detail::backend::try_allocate_pooled(handle_, bytes, stream.get())
                       : detail::backend::try_allocate_device(bytes);
  }

  void trim() {
    if (is_pooled()) detail::backend::trim_pool(handle_, 0);
  }

  /// Frees that are still queued may be all that stands in the way.
  GPUCONTAINERS_DETAIL_COLD void* allocate_after_release(stream_ref stream, std::size_t bytes) {
    if (!detail::backend::is_capturing(stream.get()) && detail::try_wait_for_device()) {
      trim();
      if (void* const block = try_allocate(stream, bytes)) return block;
      // A failed attempt leaves the pool holding all the memory that it did get.
      if (detail::try_wait_for_device()) trim();
    }
    throw out_of_memory("device", bytes, detail::backend::free_device_bytes(), device_);
  }

  void free_block(stream_ref stream, void* block) {
    if (is_pooled()) return detail::backend::free_pooled(block, stream.get());
    detail::wait_for_turn(stream);
    detail::backend::free_device(block);
  }

  int device_;
  int device_count_;
  detail::backend::native_pool handle_;
  std::atomic<std::size_t> in_use_{0};
  std::atomic<std::size_t> peak_{0};
  std::atomic<std::size_t> retention_limit_{SIZE_MAX};
  std::mutex settings_;
  std::atomic<bool>* is_granted_;  // One for each device. Like the pool, never destroyed.
};

}  // namespace gpucontainers
