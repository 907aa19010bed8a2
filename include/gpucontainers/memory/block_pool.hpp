// The pools of pinned and of managed memory.
#pragma once

#include <gpucontainers/detail/runtime/streams/bound_stream.hpp>

#ifndef GPUCONTAINERS_COMPILED
#include <gpucontainers/detail/memory/host_memory.ipp>
#endif

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Keeps freed blocks of memory that both sides can touch, since allocating one takes up to a
/// millisecond. The CPU is in no stream, so a block is reused only once the work queued before its
/// free has finished. Safe to share between threads.
///
///     block_pool::pinned().release();
class block_pool {
 public:
  block_pool(const block_pool&) = delete;
  block_pool& operator=(const block_pool&) = delete;

  /// The pool behind `pinned_allocator`. Throws `std::bad_alloc` on first use. Never waits.
  static block_pool& pinned() {
    static block_pool pool(memory_space::pinned);
    return pool;
  }

  /// The pool behind `managed_allocator`. Throws `std::bad_alloc` on first use. Never waits.
  static block_pool& managed() {
    static block_pool pool(memory_space::managed);
    return pool;
  }

  /// A block that the CPU and any stream may use at once; null for no bytes. `flags` are those of
  /// `cudaHostAlloc`. Waits only when memory has run out. Throws `out_of_memory`,
  /// `std::length_error`, `std::invalid_argument` for a bad alignment, and `cuda_error`.
  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t),
                               unsigned flags = 0) {
    return memory_.allocate(bytes, alignment, flags);
  }

  /// Waits for every GPU that the process uses, then takes the block back. Never throws.
  void deallocate(void* address) noexcept {
    memory_.deallocate(detail::bound_stream(), address, 0);
  }

  /// Takes the block back, for reuse once the work now in `stream` has finished. Never throws.
  /// Waits only if the pool is over its retention limit.
  void deallocate(stream_ref stream, void* address) noexcept {
    memory_.deallocate(detail::bound_stream::ordered_on(stream), address, 0);
  }

  /// Never throws or waits.
  [[nodiscard]] pool_statistics statistics() const noexcept { return memory_.statistics(); }

  /// Starts `peak` again from what is in use. Never throws or waits.
  void reset_peak() noexcept { memory_.reset_peak(); }

  /// The most idle memory that the pool keeps; 1 GiB at first. Never throws or waits.
  [[nodiscard]] std::size_t retention_limit() const noexcept { return memory_.limit(); }

  /// Frees idle blocks above `bytes`, now and from now on, which may wait for the device. Throws
  /// `cuda_error`.
  void set_retention_limit(std::size_t bytes) { memory_.set_limit(bytes); }

  /// Waits for the current device, then frees all idle blocks. Throws `cuda_error`.
  void release() { memory_.release(); }

 private:
  explicit block_pool(memory_space space) : memory_(detail::host_memory::of(space)) {}

  detail::host_memory& memory_;
};

GPUCONTAINERS_NAMESPACE_END
