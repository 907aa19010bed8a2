// What the allocators of pinned and of managed memory have in common.
#pragma once

#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/memory/block_pool.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// A standard allocator with plain pointers, over a `block_pool`.
template <class T, memory_space Space, unsigned Flags>
class block_allocator : public stateless_family<block_allocator<void, Space, Flags>> {
 public:
  using value_type = T;
  static constexpr memory_space space = Space;

  /// Memory that the CPU and any stream may use at once. Waits only when memory has run out.
  /// Throws `out_of_memory`, `std::length_error` and `cuda_error`.
  [[nodiscard]] T* allocate(std::size_t count) {
    return static_cast<T*>(pool().allocate(detail::checked_bytes<T>(count), alignof(T), Flags));
  }

  /// As the plain form: the CPU is in no stream, so the block has to be ready now.
  [[nodiscard]] T* allocate(stream_ref /*stream*/, std::size_t count) { return allocate(count); }

  /// Waits for every GPU that the process uses, then gives the block back. Never throws.
  void deallocate(T* block, std::size_t count) noexcept {
    pool().deallocate(bound_stream(), block, count * sizeof(T));
  }

  /// Gives the block back for reuse after the work now in `stream`. Never throws. Waits only if
  /// the pool is over its retention limit.
  void deallocate(stream_ref stream, T* block, std::size_t count) noexcept {
    pool().deallocate(bound_stream::ordered_on(stream), block, count * sizeof(T));
  }

 private:
  friend void gpucontainers_deallocate_after_reset(const block_allocator& /*self*/, int /*device*/,
                                                   T* block, std::size_t /*count*/) noexcept {
    if (!backend::is_exiting()) detail::quietly([&] { pool().deallocate_after_reset(block); });
  }
  static host_memory& pool() { return host_memory::of(Space); }
};

GPUCONTAINERS_DETAIL_END
