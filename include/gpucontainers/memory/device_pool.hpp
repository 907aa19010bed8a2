// The pool of device memory behind `device_allocator` and Thrust's scratch space.
#pragma once

#include <gpucontainers/detail/memory/device_memory.hpp>

#include <cstddef>
#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN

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
    return *detail::this_process().device_pools.get(device, detail::backend::device_count(),
                                                    [&] { return new device_pool(memory); });
  }

  /// The pool of the current device. Throws `cuda_error`. Never waits.
  static device_pool& current() { return of(detail::backend::current_device()); }

  /// A block that work queued on `stream` from now on may use; null for no bytes. Waits for the
  /// device only when memory has run out. Throws `out_of_memory`, `std::length_error`,
  /// `std::invalid_argument` for an alignment that is no power of two, and `cuda_error`.
  [[nodiscard]] void* allocate(stream_ref stream, std::size_t bytes,
                               std::size_t alignment = alignof(std::max_align_t)) {
    return memory_.allocate(stream, bytes, alignment);
  }

  /// Gives a block back behind the work now in `stream`. Never throws. Waits only on a device
  /// without pools.
  void deallocate(stream_ref stream, void* block, std::size_t /*bytes*/,
                  std::size_t /*alignment*/ = alignof(std::max_align_t)) noexcept {
    memory_.deallocate(stream, block);
  }

  /// A whole `cudaMalloc` block, which any stream may use at once. Waits for the default stream,
  /// and throws as the stream form does.
  [[nodiscard]] void* allocate_sync(std::size_t bytes,
                                    std::size_t alignment = alignof(std::max_align_t)) {
    return memory_.allocate_sync(bytes, alignment);
  }

  /// Waits for the whole device, then gives a block back. Never throws.
  void deallocate_sync(void* block, std::size_t /*bytes*/,
                       std::size_t /*alignment*/ = alignof(std::max_align_t)) noexcept {
    memory_.deallocate_sync(block);
  }

  /// Throws `cuda_error`. Never waits.
  [[nodiscard]] pool_statistics statistics() const { return memory_.statistics(); }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept { memory_.reset_peak(); }

  /// The size above which the pool gives idle memory back. At first it is `SIZE_MAX`, which stands
  /// for no limit: idle memory is then kept under an eighth of the device's free and idle memory
  /// together. Never throws or waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return memory_.limit(); }

  /// Above `bytes`, idle memory goes back now, or behind busy streams, and at later blocking frees
  /// and waits. Throws `cuda_error`. Never waits.
  void set_retention_limit(std::size_t bytes) { memory_.set_limit(bytes); }

  /// Waits for the device, then gives all idle memory back. Throws `cuda_error`.
  void release() {
    const detail::device_guard guard(memory_.device());
    detail::wait_for_device();
    memory_.release(true);
  }

  /// Lets kernels on `peer` use this device's pooled, virtual and `cudaMalloc` memory, old and new,
  /// until either is reset. Copies need no grant. Throws `std::invalid_argument` if the two
  /// GPUs have no link, `std::out_of_range` and `cuda_error`. May wait for the device.
  void grant_access(int peer) {
    const int device = memory_.device();
    if (&of(peer) == this) return;
    // An impossible grant on an unused pool succeeds, and breaks the next allocation.
    if (!detail::backend::can_access_peer(peer, device)) {
      detail::throw_error<std::invalid_argument>("device %d cannot access the memory of device %d",
                                                 peer, device);
    }
    const detail::device_guard guard(peer);
    detail::backend::grant_access(get(), device, peer);
    memory_.note_access_from(peer);
    if (const auto grant = detail::this_process().grant_mapped_ranges.load()) grant(device, peer);
  }

  /// Whether `peer` is this device or was granted access. Never throws or waits.
  [[nodiscard]] bool is_accessible_from(int peer) const noexcept {
    return memory_.is_accessible_from(peer);
  }

  /// Whether there is a driver pool; the host back end has none. Never throws or waits.
  [[nodiscard]] bool is_pooled() const noexcept { return get() != nullptr; }

  /// The `cudaMemPool_t`, or null. Never throws or waits.
  [[nodiscard]] detail::backend::native_pool get() const noexcept { return memory_.pool(); }

 private:
  explicit device_pool(detail::device_memory& memory) noexcept : memory_(memory) {}

  detail::device_memory& memory_;
};

GPUCONTAINERS_NAMESPACE_END
