// The pool of device memory behind `device_allocator` and Thrust's scratch space.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN

template <memory_space Space>
class pool_resource;

/// The library's memory on one device. Callers that name no stream get whole `cudaMalloc` blocks
/// from a cache. The others get blocks of a driver pool of its own, where the device has pools; the
/// default pool is left alone. Either form of `deallocate` takes either kind. Safe to share between
/// threads.
///
///     device_pool::current().set_retention_limit(1 << 30);
class device_pool {
 public:
  device_pool(const device_pool&) = delete;
  device_pool& operator=(const device_pool&) = delete;

  /// The pool of `device`, made on first use. Throws `std::out_of_range` for a device that does
  /// not exist, and `cuda_error`. Never waits.
  static device_pool& of(int device) {
    detail::device_memory& memory = detail::device_memory::of(device);
    // Never destroyed, so that containers with static storage can outlive `main`.
    static auto* const pools = [] {
      const int count = detail::backend::device_count();
      auto* const made = new device_pool[static_cast<std::size_t>(count)];
      for (int each = 0; each < count; ++each) made[each].device_ = each;
      return made;
    }();
    return pools[memory.device()];
  }

  /// The pool of the current device. Throws `cuda_error`. Never waits.
  static device_pool& current() { return of(detail::backend::current_device()); }

  /// A block that work queued on `stream` from now on may use; null for no bytes. Waits for the
  /// device only when memory has run out. Throws `out_of_memory`, `std::length_error`,
  /// `std::invalid_argument` for an alignment that is no power of two, and `cuda_error`.
  [[nodiscard]] void* allocate(stream_ref stream, std::size_t bytes,
                               std::size_t alignment = alignof(std::max_align_t)) {
    return memory().allocate(detail::info_of(stream), bytes, alignment);
  }

  /// Gives a block back behind the work now in `stream`. Never throws. Waits only on a device
  /// without pools.
  void deallocate(stream_ref stream, void* block, std::size_t bytes,
                  std::size_t /*alignment*/ = alignof(std::max_align_t)) noexcept {
    memory().deallocate(detail::info_of(stream), block, bytes);
  }

  /// A whole `cudaMalloc` block, which any stream may use at once. Waits for the default stream,
  /// and throws as the stream form does.
  [[nodiscard]] void* allocate_sync(std::size_t bytes,
                                    std::size_t alignment = alignof(std::max_align_t)) {
    return memory().allocate_sync(detail::default_stream(), bytes, alignment);
  }

  /// Waits for the whole device, then gives a block back. Never throws.
  void deallocate_sync(void* block, std::size_t /*bytes*/,
                       std::size_t /*alignment*/ = alignof(std::max_align_t)) noexcept {
    memory().deallocate_sync(block);
  }

  /// Throws `cuda_error`. Never waits.
  [[nodiscard]] pool_statistics statistics() const { return memory().statistics(); }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept { memory().reset_peak(); }

  /// The size above which the pool gives idle memory back. At first it is `SIZE_MAX`, which stands
  /// for no limit: idle memory is then kept under an eighth of the device's free and idle memory
  /// together. Never throws or waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return memory().limit(); }

  /// Above `bytes`, idle memory goes back now, or behind busy streams, and at later blocking frees
  /// and waits. Throws `cuda_error`. Never waits.
  void set_retention_limit(std::size_t bytes) { memory().set_limit(bytes); }

  /// The most that may be in use at once, scratch memory included. At first it is `SIZE_MAX`. Never
  /// throws or waits.
  [[nodiscard]] std::size_t memory_limit() const noexcept { return memory().memory_limit(); }

  /// From now on an allocation that would pass `bytes` throws `out_of_memory`, and idle memory goes
  /// back to stay within it, as nearly as the driver's pool allows. Blocks in use are left alone.
  /// Throws `cuda_error`. Never waits.
  void set_memory_limit(std::size_t bytes) { memory().set_memory_limit(bytes); }

  /// Waits for the device, then gives all idle memory back. Throws `cuda_error`.
  void release() { memory().release(); }

  /// Lets kernels on `peer` use this device's pooled, virtual and `cudaMalloc` memory, old and new,
  /// until either is reset. Copies need no grant. Throws `std::invalid_argument` if the two
  /// GPUs have no link, `std::out_of_range` and `cuda_error`. May wait for the device.
  void grant_access(int peer) { detail::grant_access(memory(), peer); }

  /// Whether `peer` is this device or was granted access. Never throws or waits.
  [[nodiscard]] bool is_accessible_from(int peer) const noexcept {
    return memory().is_accessible_from(peer);
  }

  /// Whether there is a driver pool; the host back end has none. Never throws or waits.
  [[nodiscard]] bool is_pooled() const noexcept { return get() != nullptr; }

  /// The `cudaMemPool_t`, or null. Never throws or waits.
  [[nodiscard]] detail::backend::native_pool get() const noexcept { return memory().pool(); }

 private:
  template <memory_space>
  friend class pool_resource;

  device_pool() = default;

  /// `of` has made it, so this cannot fail.
  [[nodiscard]] detail::device_memory& memory() const { return detail::device_memory::of(device_); }

  int device_ = 0;
};

GPUCONTAINERS_NAMESPACE_END
